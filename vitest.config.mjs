import { defineConfig } from 'vitest/config';
import { VALIDATOR_MODULE, validatorCode } from './scripts/compiled-schemas.mjs';

export default defineConfig({
  plugins: [
    {
      name: 'compiled-schemas',
      resolveId: (id) => (id === VALIDATOR_MODULE ? `\0${id}` : undefined),
      load: (id) => (id === `\0${VALIDATOR_MODULE}` ? validatorCode() : undefined),
    },
  ],
  test: {
    include: ['__tests__/**/*.test.ts'],
    // By default one core is left idle, which is half of a small runner.
    maxWorkers: '100%',
    globalSetup: '__tests__/support/setup.ts',
    // Tests run real programs, which a busy machine can slow down many times over.
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
