import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
var e=class{manifests=[];problems=[];skipped=[];assumptions=[];secrets=[];inputs=new Set;claims=new Set;postponed;unusedValues=()=>[]};export{e as a};
