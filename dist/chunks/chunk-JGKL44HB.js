import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{d as n}from"./chunk-YPQP5PFS.js";function e(o){return(n(o,"metadata","annotations","helm.sh/hook")??"").split(",").map(t=>t.trim()).filter(Boolean)}function i(o){let t=e(o);return t.length>0&&t.every(s=>s.startsWith("test"))}export{e as a,i as b};
