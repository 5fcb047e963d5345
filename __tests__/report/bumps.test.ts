import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it } from 'vitest';
import { bumpLines } from '../../src/report/bumps.ts';
import { pullRequest, runAction } from '../action/support/runner.ts';
import { allowing, isolate, released, serveFiles } from '../host/download/servers.ts';
import { application, asText, chart, compared } from '../sources/gitops/support.ts';
import { folder } from '../support/repo.ts';

beforeEach(isolate);

const SETUP = `      {{- if .Values.setup.enabled }}
      initContainers:
        - {name: setup, image: example.com/a:1, securityContext: {privileged: true}}
      {{- end }}
`;
let packaged = null;

function charts() {
  if (packaged) return packaged;
  const cwd = folder(
    asText({
      ...chart('a'),
      ...chart('b', { version: '1.0.1' }),
      ...chart('c', { version: '1.1.0', values: { hostPID: true } }),
      ...chart('d', { version: '2.0.0', values: { setup: { enabled: true } }, pod: SETUP }),
      ...chart('e', { version: '3.0.0', pod: '      hostNetwork: {{ .Values.fast }}\n' }),
    }),
  );
  execFileSync('helm', ['package', ...'abcde', '--destination=out'], { cwd });
  execFileSync('helm', ['repo', 'index', 'out'], { cwd });
  packaged = Object.fromEntries(
    readdirSync(join(cwd, 'out')).map((name) => [name, readFileSync(join(cwd, 'out', name))]),
  );
  return packaged;
}

async function linesOf(before, after) {
  const { report, root } = await compared(before, after, { fetch: true, fixes: true, changedOnly: true });
  const source = ({ file, line }) => readFileSync(join(root, file), 'utf8').split('\n')[line - 1].trim();
  return bumpLines(report).map((one) => `${one.file}: ${source(one)} | ${one.text}`);
}

it.each([
  ['1.0.1', 'nothing new is refused.'],
  ['1.1.0', '`Deployment/agent` now sets hostPID: true. Fix: Set hostPID: false in release.yaml.'],
  [
    '2.0.0',
    'the new container `setup` of `Deployment/agent` sets privileged: true. The value `setup.enabled` turns it off.',
  ],
])('says what the upgrade to %s changes', async (version, text) => {
  const server = await serveFiles(charts());
  expect(await linesOf(released(server, '1.0.0'), released(server, version))).toEqual([
    `release.yaml: version: ${version} | Chart \`agent\` 1.0.0 → ${version}: ${text}`,
  ]);
});

it('does not blame, or clear, an upgrade where the change also sets the value', async () => {
  const server = await serveFiles(charts());
  expect(await linesOf(released(server, '1.0.0'), released(server, '1.0.1', { values: { hostPID: true } }))).toEqual(
    [],
  );
});

it('finds the line in an Application, and in a lock', async () => {
  const { url, host } = await serveFiles(charts());
  const at = (version) => ({
    ...allowing(host),
    'app.yaml': application('argo', { repoURL: url, chart: 'agent', targetRevision: version }),
    'stack/Chart.yaml': {
      apiVersion: 'v2',
      name: 'stack',
      version: '0.1.0',
      dependencies: [{ name: 'agent', version: '1.x', repository: url }],
    },
    'stack/Chart.lock': { dependencies: [{ name: 'agent', version, repository: url }] },
  });
  expect((await linesOf(at('1.0.0'), at('1.1.0'))).map((line) => line.replace(/ \|.* now /, ' ')).sort()).toEqual([
    expect.stringMatching(/^app.yaml: targetRevision: 1.1.0 sets hostPID: true/),
    expect.stringMatching(/^stack\/Chart.lock: version: 1.1.0 sets hostPID: true/),
  ]);
});

it('names the value where a kustomization or an umbrella chart has no values yet', async () => {
  const { url, host } = await serveFiles(charts());
  const at = (version) => ({
    ...allowing(host),
    'site/kustomization.yaml': { helmCharts: [{ name: 'agent', repo: url, version }] },
    'stack/Chart.yaml': {
      apiVersion: 'v2',
      name: 'stack',
      version: '0.1.0',
      dependencies: [{ name: 'agent', version, repository: url }],
    },
  });
  expect((await linesOf(at('1.0.0'), at('1.1.0'))).map((line) => line.replace(/.*Fix: /, '')).sort()).toEqual([
    'Set agent.hostPID: false in values.yaml.',
    'Set hostPID: false in kustomization.yaml.',
  ]);
});

it('annotates the bumped line, also when an old value of the release feeds the new field', async () => {
  const server = await serveFiles(charts());
  const [before, after] = ['1.0.0', '3.0.0'].map((version) =>
    asText(released(server, version, { values: { fast: true } })),
  );
  const { hub, event } = await pullRequest(before, after);
  const { exit, errors, summary } = await runAction(hub, event, { fetch: 'true' });
  const line = after['release.yaml'].split('\n').findIndex((text) => text.includes('3.0.0')) + 1;
  expect([exit, errors]).toMatchObject([1, [{ file: 'release.yaml', line: `${line}` }]]);
  expect(errors[0].message).toContain('Chart agent 1.0.0 → 3.0.0: Deployment/agent now sets hostNetwork: true');
  expect(summary).toMatch(/⬆️ .*release.yaml.*Chart `agent` .*hostNetwork.*Fix: Remove fast/);
});
