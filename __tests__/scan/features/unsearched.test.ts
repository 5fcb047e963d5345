import { expect, test } from 'vitest';
import { chart, deployment, scanFiles } from '../../support/objects.ts';

const ifDebug = (body) => `{{- if .Values.debug }}\n${body}\n{{- end }}\n`;
const PRIVILEGED = ifDebug('securityContext: { privileged: true }');
const app = (more) => ({
  ...chart('app', { values: 'debug: false\n', template: deployment({ container: PRIVILEGED }) }),
  ...more,
});
const conditions = ({ findings }) => findings.map(({ condition, status }) => `${condition}: ${status}`);
const STRICT = 'features: error\n';

test.each([
  ['a chart that the configuration lists', app({ '.podgate.yaml': `${STRICT}charts: [{ path: app }]\n` }), {}],
  ['a chart with --set', app({ '.podgate.yaml': STRICT }), { set: ['other=1'] }],
  [
    'a template that comes through tpl and .Files.Get',
    app({
      '.podgate.yaml': STRICT,
      'app/templates/app.yaml': '{{ tpl (.Files.Get "files/app.yaml") . }}\n',
      'app/files/app.yaml': deployment({ container: PRIVILEGED }),
    }),
    {},
  ],
])('with features: error, the search covers %s', async (_, files, options) => {
  const report = await scanFiles(files, options);
  expect([report.summary.result, report.findings.map(({ condition }) => condition)]).toEqual([
    'failed',
    ['with debug=true'],
  ]);
});

test('a dependency that is off and absent is unchecked', async () => {
  const metadata =
    'dependencies: [{ name: db, version: 1.0.0, repository: "https://charts.example", condition: db.enabled }]\n';
  const files = chart('app', { values: 'db: { enabled: false }\n', metadata, template: deployment() });
  const { unchecked } = await scanFiles({ ...files, '.podgate.yaml': STRICT });
  expect(unchecked.map(({ code }) => code)).toEqual(['unsearched']);
});

test('a waiver for a switch covers the variant that sets it', async () => {
  const waiver = 'waivers: [{ switch: debug, reason: for debugging }]\n';
  const report = await scanFiles(
    app({ '.podgate.yaml': STRICT + waiver, 'app/ci/debug-values.yaml': 'debug: true\n' }),
  );
  expect([report.summary.result, report.findings.map(({ status }) => status)]).toEqual(['passed', ['waived']]);
});

test('one switch is one finding, however many workloads it reaches, and whatever they are named', async () => {
  const more = ['a', 'b', '{{ if .Values.rename }}c{{ else }}d{{ end }}'].map((name, index) => [
    `app/templates/more${index}.yaml`,
    deployment({ name: `w${index}`, container: PRIVILEGED }).replace(`name: w${index}`, `name: ${name}`),
  ]);
  expect(conditions(await scanFiles(app(Object.fromEntries(more))))).toEqual(['with debug=true: new']);
});
