import { describe, expect, it } from 'vitest';
import { RULES } from '../../../src/findings/rules.ts';
import { formatJson } from '../../../src/report/json.ts';
import { formatMarkdown } from '../../../src/report/markdown/index.ts';
import { formatSarif } from '../../../src/report/sarif.ts';
import { formatText } from '../../../src/report/text.ts';
import { scanResult } from '../../../src/scan/scan.ts';
import { chart, deployment, fluxKustomization, helmRelease, object, scanned, secret, yaml } from './support.ts';

const VALUE = 'hunter2hunter2';
const valuesFrom = [{ kind: 'Secret', name: 'keys' }];
const release = helmRelease({ valuesFrom });
const values = (text) => secret('keys', { 'values.yaml': text });
const base64 = (text) => Buffer.from(text).toString('base64');

describe("a Secret's value reaches no form of the report", () => {
  it.each([
    ['beside the value at fault', { 'all.yaml': [values(`password: ${VALUE}\nhostPID: true\n`), release] }],
    ['on the line at fault', { 'all.yaml': [values(`{ password: ${VALUE}, hostPID: true }\n`), release] }],
    ['as the value at fault', { 'all.yaml': [values(`add: [${VALUE}]\n`), release] }],
    [
      'in data',
      {
        'all.yaml': [
          object('v1', 'Secret', 'keys', 'flux-system', { data: { 'values.yaml': base64(`add: [${VALUE}]`) } }),
          release,
        ],
      },
    ],
    [
      'when a template encodes it',
      {
        'all.yaml': [values(`password: ${VALUE}\n`), release],
        'charts/agent/templates/check.yaml': '{{ fail (b64enc .Values.password) }}',
      },
    ],
    ['in YAML that is broken', { 'all.yaml': [values(`password: *${VALUE}\n`), release] }],
    [
      "in the chart's error",
      {
        'all.yaml': [values(`password: ${VALUE}\n`), release],
        'charts/agent/templates/check.yaml': '{{ fail .Values.password }}',
      },
    ],
    [
      "as a workload's and a container's name",
      {
        'all.yaml': [values(`name: ${VALUE}\nshort: hunter2\n`), release],
        'charts/agent/templates/named.yaml': yaml(deployment('web-NAME', { hostPID: true }))
          .replace('name: app', 'name: NAME\n          securityContext: { privileged: true }')
          .replaceAll('NAME', '{{ .Values.name }}'),
      },
    ],
    [
      'just below a line that a fix edits',
      {
        'all.yaml': [
          helmRelease({ valuesFrom, values: { hostPID: true } }),
          { stringData: { 'values.yaml': `password: ${VALUE}` }, ...values(`password: ${VALUE}`) },
        ],
      },
    ],
    [
      "in a secretGenerator's file",
      {
        'app/release.yaml': release,
        'app/keys.yaml': `password: ${VALUE}\nhostPID: true\n`,
        'app/kustomization.yaml': {
          namespace: 'flux-system',
          resources: ['release.yaml'],
          secretGenerator: [
            { name: 'keys', files: ['values.yaml=keys.yaml'], options: { disableNameSuffixHash: true } },
          ],
        },
      },
    ],
    [
      'as a variable',
      {
        'fleet.yaml': [
          fluxKustomization('apps', { path: './apps', postBuild: { substituteFrom: valuesFrom } }),
          secret('keys', { NAME: VALUE, PID: 'true' }),
        ],
        'apps/web.yaml': deployment(`web-\${NAME}`, { hostPID: `\${PID}` }),
      },
    ],
  ])('%s', async (_, files) => {
    const { root, result } = await scanned({ ...chart(), ...files });
    const { report, readLine } = await scanResult({ cwd: root });
    expect(result).not.toBe('passed');
    const forms = [
      formatJson(report),
      formatText(report, { readLine }),
      formatMarkdown(report),
      formatSarif(report, RULES),
    ];
    for (const form of forms) {
      expect(form).not.toContain(VALUE);
      expect(form).not.toContain(base64(VALUE));
      expect(form).not.toContain(base64(`add: [${VALUE}]`));
    }
  });
});

it("a Secret's value that is also the release's name stays readable", async () => {
  const { report } = await scanned({ ...chart(), 'all.yaml': [values('user: agent\nhostPID: true\n'), release] });
  expect(report.workloads.map(({ name }) => name)).toEqual(['agent']);
});

it("lets no Flux cluster read another's Secrets", async () => {
  const { workloads, assumptions } = await scanned({
    ...chart(),
    'clusters/one/all.yaml': [values('hostPID: true\n'), release],
    'clusters/two/all.yaml': release,
  });
  expect(workloads).toEqual(['ops/agent', 'ops/agent refused']);
  expect(assumptions).toContain('Secret flux-system/keys is not in the scan');
});
