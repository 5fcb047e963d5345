import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { formatSarif } from '../../src/report/sarif.ts';
import { finding, report, unchecked } from './samples.ts';

const schema = JSON.parse(
  readFileSync('node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json', 'utf8'),
);
const validate = addFormats(new Ajv2020({ strict: false, unicodeRegExp: false })).compile(schema);
const rules = [
  { id: 'psa/privileged', summary: 'x'.repeat(2000), remedy: 'Remove it.', versions: 'All.' },
  { id: 'psa/hostPorts', summary: 'No host ports.', remedy: 'Use a Service.', versions: 'Baseline and up.' },
];

function runOf(fields) {
  const log = JSON.parse(formatSarif(report(fields), rules));
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

test('a clean report has rules with help, and no results', () => {
  const { results, tool, invocations } = runOf({});
  expect(results).toEqual([]);
  expect(invocations[0].executionSuccessful).toBe(true);
  expect(tool.driver.rules[1].help.text).toContain('Use a Service.');
  expect(tool.driver.rules[0].fullDescription.text).toHaveLength(1024);
});

test('a result has its rule, line, and related places that the message links to', () => {
  const related = [{ file: 'ns.yaml', line: 6, note: 'sets labels[0]' }];
  const { results, tool } = runOf({ findings: [finding({ file: 'my envs/é#1.yaml', related })] });
  const [result] = results;
  expect(tool.driver.rules[result.ruleIndex].id).toBe('psa/hostPorts');
  expect(result.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'my%20envs/%C3%A9%231.yaml' },
    region: { startLine: 2 },
  });
  expect(result.message.text).toMatch(
    /^DaemonSet\/ops\/agent \(from charts\/agent\): container .*\n\[sets labels\\\[0\\\]\]\(1\)$/,
  );
  expect(result.relatedLocations).toMatchObject([{ id: 1, physicalLocation: { region: { startLine: 6 } } }]);
});

test('the fingerprint does not follow the line', () => {
  const [before, after] = [2, 40].map((line) => runOf({ findings: [finding({ line, fingerprint: 'f1' })] }).results[0]);
  expect(before.partialFingerprints).toEqual({ 'podgate/v1': 'f1' });
  expect(after.partialFingerprints).toEqual(before.partialFingerprints);
});

test('fixes replace and insert whole lines', () => {
  const replacements = [
    { file: 'a.yaml', line: 3, remove: 2, insert: [] },
    { file: 'a.yaml', line: 9, remove: 0, insert: ['a: 1', 'b: 2'] },
  ];
  const fixes = [
    { kind: 'edit', verified: true, changesBehaviour: true, summary: 'Remove it', replacements },
    { kind: 'advice', verified: false, summary: 'Ask' },
  ];
  const [fix, ...others] = runOf({ findings: [finding({ fixes })] }).results[0].fixes;
  expect(others).toEqual([]);
  expect(fix.description.text).toBe('Remove it (changes behaviour)');
  expect(fix.artifactChanges[0].replacements).toEqual([
    { deletedRegion: { startLine: 3, startColumn: 1, endLine: 5, endColumn: 1 }, insertedContent: { text: '' } },
    {
      deletedRegion: { startLine: 9, startColumn: 1, endLine: 9, endColumn: 1 },
      insertedContent: { text: 'a: 1\nb: 2\n' },
    },
  ]);
});

test('existing findings stay, waived ones go, and a rule outside the table is still declared', () => {
  const findings = [
    finding({ rule: 'hint/other', severity: 'notice' }),
    finding({ status: 'existing' }),
    finding({ status: 'waived' }),
  ];
  const { results, tool } = runOf({ findings, base: { commit: 'abc', policyFrom: 'base' } });
  expect(results).toMatchObject([
    { level: 'note', baselineState: 'new' },
    { level: 'error', baselineState: 'unchanged' },
  ]);
  expect(tool.driver.rules[results[0].ruleIndex].id).toBe('hint/other');
});

test('what was not checked makes the run unsuccessful', () => {
  expect(runOf({ unchecked: [unchecked()] }).invocations).toMatchObject([
    {
      executionSuccessful: false,
      toolExecutionNotifications: [{ level: 'error', message: { text: expect.stringContaining('not vendored') } }],
    },
  ]);
});

test('results stop where code scanning would refuse the file', () => {
  const findings = Array(25_001).fill(finding({ workload: undefined }));
  const [run] = JSON.parse(formatSarif(report({ findings }), rules)).runs;
  expect(run.results).toHaveLength(25_000);
  expect(run.invocations[0].toolExecutionNotifications[0].message.text).toContain('of 25001 findings');
});
