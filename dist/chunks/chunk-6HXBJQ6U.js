import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
import{c as i}from"./chunk-ABRC5TG2.js";import{f as c}from"./chunk-OSQHJOAQ.js";var o=c((f,e)=>{var n=i(),u=(s,t,r)=>{try{t=new n(t,r)}catch{return!1}return t.test(s)};e.exports=u});export{o as a};
