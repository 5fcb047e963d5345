import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
var t={fileBytes:134217728,documentBytes:33554432,nesting:200,aliasNodes:1e6,unitFiles:5e4,archiveBytes:134217728,renderSeconds:60,renderOutputBytes:134217728,renderMemoryBytes:2147483648,fetchSeconds:120,releaseDepth:20,releases:1e4};function s(e){return`${Math.round(e/1048576)} MiB`}export{t as a,s as b};
