import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
function e(r){return`{
${Object.entries(r).flatMap(([t,n])=>{if(n===void 0)return[];let i=Array.isArray(n)&&n.length>0;return`  ${JSON.stringify(t)}: ${i?`[
${n.map(s=>`    ${JSON.stringify(s)}`).join(`,
`)}
  ]`:JSON.stringify(n)}`}).join(`,
`)}
}
`}export{e as a};
