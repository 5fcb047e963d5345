// Turns `import validate from 'podgate:config-validator'` into ajv's standalone code, so no run pays to compile it.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';

export const VALIDATOR_MODULE = 'podgate:config-validator';

export function validatorCode() {
  const schema = JSON.parse(readFileSync(new URL('../schemas/config.schema.json', import.meta.url), 'utf8'));
  const ajv = new Ajv({
    allErrors: true,
    inlineRefs: false,
    verbose: true,
    allowUnionTypes: true,
    code: { source: true, esm: true },
  });
  return standalone(ajv, ajv.compile(schema));
}

export const compiledSchemas = {
  name: 'compiled-schemas',
  setup(build) {
    const resolveDir = fileURLToPath(new URL('..', import.meta.url));
    build.onResolve({ filter: /^podgate:/ }, ({ path }) => ({ path, namespace: 'podgate' }));
    build.onLoad({ filter: /.*/, namespace: 'podgate' }, () => ({ contents: validatorCode(), resolveDir }));
  },
};
