import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
var n=class extends Error{place;constructor(t,r){super(t),this.place=r}},s=class extends Error{};function c(e){return e instanceof Error?e.message:String(e)}export{n as a,s as b,c};
