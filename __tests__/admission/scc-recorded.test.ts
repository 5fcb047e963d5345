import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { folder, podgate } from '../support/repo.ts';

const FIXTURES = '__tests__/fixtures/scc';
const names = readdirSync(FIXTURES).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
const idOf = ({ kind, namespace, name }) => `${kind}/${namespace}/${name}`;
const verdicts = (workloads) =>
  Object.fromEntries(
    workloads.map((one) => [idOf(one), { allowed: one.scc.allowed, policy: one.scc.policy, message: one.scc.message }]),
  );

it.each(names)("gives the answers of OpenShift's plugin for %s", async (name) => {
  const { cluster, workloads } = JSON.parse(readFileSync(`${FIXTURES}/${name}.json`, 'utf8'));
  const root = folder({ 'app.yaml': readFileSync(`${FIXTURES}/${name}.yaml`) });
  const { stdout } = await podgate(root, [
    'scan',
    '--format',
    'json',
    '--no-fixes',
    '--cluster',
    cluster,
    '--engines',
    'scc',
  ]);
  expect(verdicts(JSON.parse(stdout).workloads)).toEqual(verdicts(workloads));
});
