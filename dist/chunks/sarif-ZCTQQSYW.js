import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{a}from"./chunk-L7LAIKUZ.js";import"./chunk-XDL7W6GO.js";import"./chunk-AO56T4MX.js";import"./chunk-NYKTPEEA.js";import"./chunk-DHMDTDCT.js";import"./chunk-OSQHJOAQ.js";export{a as formatSarif};
