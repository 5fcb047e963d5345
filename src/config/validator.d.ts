// The bundler compiles this module from the configuration's schema.

/** ajv's standalone code for schemas/config.schema.json, made at build time by scripts/compiled-schemas.mjs. */
declare module 'podgate:config-validator' {
  const validate: import('ajv').ValidateFunction<import('./config.ts').FileSettings>;
  export default validate;
}
