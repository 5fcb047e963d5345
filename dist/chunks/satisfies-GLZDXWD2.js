import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{a}from"./chunk-6HXBJQ6U.js";import"./chunk-ABRC5TG2.js";import"./chunk-OSQHJOAQ.js";export default a();
