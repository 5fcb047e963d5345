// A long run of the differential tests, on control planes that it installs first.
//   --psa VERSION, --psp VERSION    the servers, each repeatable; default: one of each
//   --psa-rounds N, --psp-rounds N  a round has 250 workloads for PSA, and 100 for PSP
//   --builtin VERSION, --builtin-rounds N  the same for the other built-in plugins; a round has 250 workloads
//   --seed N
import { spawnSync } from 'node:child_process';
import { parseArgs } from 'node:util';
import { PSA_SERVER, PSP_SERVER } from './tools/catalog.mjs';

const { values: flags } = parseArgs({
  options: {
    psa: { type: 'string', multiple: true, default: [] },
    psp: { type: 'string', multiple: true, default: [] },
    'psa-rounds': { type: 'string', default: '24' },
    'psp-rounds': { type: 'string', default: '24' },
    builtin: { type: 'string', multiple: true, default: [] },
    'builtin-rounds': { type: 'string', default: '8' },
    seed: { type: 'string', default: '1' },
  },
});
const DEFAULTS = { psa: [PSA_SERVER], psp: [PSP_SERVER], builtin: [PSA_SERVER, PSP_SERVER] };
const { psa, psp, builtin } = flags.psa.length + flags.psp.length + flags.builtin.length > 0 ? flags : DEFAULTS;
const plan = {
  seed: Number(flags.seed),
  psa: { servers: psa, rounds: Number(flags['psa-rounds']) },
  psp: { servers: psp, rounds: Number(flags['psp-rounds']) },
  builtin: { servers: builtin, rounds: Number(flags['builtin-rounds']) },
};

function node(...args) {
  const env = { ...process.env, PODGATE_DIFFERENTIAL: JSON.stringify(plan), PODGATE_REQUIRE_TOOLS: '1' };
  const { status } = spawnSync(process.execPath, args, { cwd: new URL('..', import.meta.url), env, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

node('scripts/tools.mjs', ...[...new Set([...psa, ...psp, ...builtin])].flatMap((version) => ['--server', version]));
node('node_modules/vitest/vitest.mjs', 'run', '__tests__/admission/differential');
