import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{b as r,c as t}from"./chunk-UJRFZCKC.js";async function e(o={}){return t(await r(o))}export{e as a};
