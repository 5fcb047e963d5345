var o=Object.defineProperty;var d=Object.getOwnPropertyDescriptor;var c=Object.getOwnPropertyNames;var g=Object.prototype.hasOwnProperty;var $=(e,i)=>{for(var n in i)o(e,n,{get:i[n],enumerable:!0})},u=(e,i,n,l)=>{if(i&&typeof i=="object"||typeof i=="function")for(let t of c(i))!g.call(e,t)&&t!==n&&o(e,t,{get:()=>i[t],enumerable:!(l=d(i,t))||l.enumerable});return e};var O=e=>u(o({},"__esModule",{value:!0}),e);var j={};$(j,{a:()=>y,b:()=>f});module.exports=O(j);function*y(e){let i=Object.entries(e).filter(([,n])=>n!==void 0);for(let[n,[l,t]]of i.entries()){if(yield`${n===0?"{":","}
  ${JSON.stringify(l)}: `,!Array.isArray(t)||t.length===0){yield JSON.stringify(t);continue}for(let r=0;r<t.length;r+=1e3){let s=t.slice(r,r+1e3).map(a=>`
    ${JSON.stringify(a)}`);yield`${r===0?"[":","}${s.join(",")}`}yield`
  ]`}yield`
}
`}function f(e){return[...y(e)].join("")}0&&(module.exports={a,b});
