import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{c as a,d as b}from"./chunk-SBD3BNVW.js";import"./chunk-RSM5CJ3B.js";import"./chunk-5WDBMX5X.js";import"./chunk-W6SVFLJB.js";import"./chunk-NYKTPEEA.js";import"./chunk-YPQP5PFS.js";import"./chunk-DHMDTDCT.js";import"./chunk-OSQHJOAQ.js";export{a as RULES,b as ruleOf};
