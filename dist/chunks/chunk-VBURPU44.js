var u=Object.defineProperty;var N=Object.getOwnPropertyDescriptor;var S=Object.getOwnPropertyNames;var j=Object.prototype.hasOwnProperty;var k=(t,e)=>{for(var i in e)u(t,i,{get:e[i],enumerable:!0})},E=(t,e,i,r)=>{if(e&&typeof e=="object"||typeof e=="function")for(let n of S(e))!j.call(t,n)&&n!==i&&u(t,n,{get:()=>e[n],enumerable:!(r=N(e,n))||r.enumerable});return t};var I=t=>E(u({},"__esModule",{value:!0}),t);var J={};k(J,{a:()=>l,b:()=>c,c:()=>b,d:()=>d,e:()=>O,f:()=>x,g:()=>w});module.exports=I(J);var p=require("./chunk-GVEJXCIH.js"),h=require("./chunk-ZTBT4LTN.js");function l(t){return t[t.indexOf(`
`)-1]==="\r"?`\r
`:`
`}function c(t,e){return e===0?0:t.lastIndexOf(`
`,e-1)+1}function b(t,e){return e-c(t,e)}function d(t,e){return t.indexOf(`
`,e)+1||t.length}function O(t,{line:e,remove:i,insert:r}){let n=(f,y)=>{let a=f;for(let m=y;m>0&&a<t.length;m--)a=d(t,a);return a},o=n(0,e-1),s=l(t),v=o>0&&t[o-1]!==`
`?s:"";return{start:o,end:n(o,i),text:v+r.map(f=>f+s).join("")}}function g(t){return/^(?:\r?\n)?( *)/.exec(t.text)?.[1]?.length??0}function x(t){let e=t.filter(({start:r,end:n,text:o})=>n>r||o!==""),i=r=>Number(r.text.includes(`
`));return(0,p.b)(e,r=>JSON.stringify([r.start,r.end,r.text])).sort((r,n)=>r.start-n.start||r.end-n.end||i(r)-i(n)||g(n)-g(r))}function w(t,e){let[i,r]=["",0];for(let{start:n,end:o,text:s}of x(e)){if(n<r)throw new h.a("cannot make two edits that overlap");i+=t.slice(r,n)+s,r=o}return i+t.slice(r)}0&&(module.exports={a,b,c,d,e,f,g});
