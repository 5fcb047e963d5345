import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { ruleOf } from '../../src/findings/rules.ts';
import { code, fenced, prose, sentence } from '../../src/report/markdown/escape.ts';
import { formatFailure, formatMarkdown } from '../../src/report/markdown/index.ts';
import { AGENT, cluster, finding, judged, report, unchecked } from './samples.ts';

const base = { commit: 'abcdef0123456789', policyFrom: 'base' };
const locate = ({ file, line }) => ({ url: `https://git.example/blob/${encodeURIComponent(file)}#L${line}`, line });
const diff = '--- a/envs/prod.yaml\n+++ b/envs/prod.yaml\n@@ -2 +1,0 @@\n-hostPort: 53\n';
const edit = { kind: 'edit', verified: true, summary: 'remove the host port', diff };
const titleOf = (fields) => formatMarkdown(report(fields)).split('\n')[0];
const unfolded = (markdown) => markdown.replace(/<details>.*?<\/details>/gs, '');
const times = (text, part) => text.split(part).length - 1;

describe('the title', () => {
  const loosened = finding({ rule: 'policy/loosened', severity: 'warning', workload: undefined });
  test.each([
    ['✅ podgate: every workload would be admitted', {}],
    ['ℹ️ podgate: no workloads found', { workloads: [] }],
    ['❌ podgate: 1 workload would be refused', { findings: [finding(), finding({ rule: 'psa/privileged' })] }],
    ['⚠️ podgate: 1 workload would be refused', { findings: [finding()], summary: { result: 'passed' } }],
    ['✅ podgate: no new refusals', { base, findings: [finding({ status: 'existing' })] }],
    ['✅ podgate: every refusal is waived', { findings: [finding({ status: 'waived' })] }],
    ['❌ podgate: 1 input could not be checked', { unchecked: [unchecked()], workloads: [] }],
    ['⚠️ podgate: 1 input could not be checked', { unchecked: [unchecked({ severity: 'warning' })] }],
    ['✅ podgate: every checked workload would be admitted', { unchecked: [unchecked({ status: 'existing' })] }],
    ['❌ podgate: 1 error', { findings: [finding({ rule: 'kube/invalid', workload: undefined })] }],
    ['⚠️ podgate: policy is loosened', { base, findings: [loosened] }],
    [
      '❌ podgate: 1 warning fails the check',
      { findings: [finding({ severity: 'warning' })], summary: { result: 'failed' } },
    ],
  ])('%s', (title, fields) => expect(titleOf(fields)).toBe(`## ${title}`));
});

test('counts new, existing and fixed under the title', () => {
  const findings = [finding(), finding({ status: 'existing', line: 9 })];
  expect(formatMarkdown(report({ base, findings, summary: { fixed: 3 } }))).toContain(
    '**1 new error** · 1 existing · 3 fixed',
  );
});

test('a refusal shows its linked line, rule, remedy and causes, and folds the rest', () => {
  const related = [{ file: 'ns.yaml', line: 6, note: 'enforces baseline', changed: true }];
  const findings = [finding({ related }), finding({ severity: 'warning', message: 'only a warning' })];
  const markdown = formatMarkdown(report({ findings }), { locate });
  const open = unfolded(markdown);
  expect(open).toContain('### ❌ `DaemonSet/ops/agent`');
  expect(open).toContain('[envs/prod.yaml:2](https://git.example/blob/envs%2Fprod.yaml#L2): Container "agent" uses');
  expect(open).toContain('`psa/hostPorts`');
  expect(open).toContain(`**Remedy:** ${sentence(ruleOf('psa/hostPorts').remedy)}`);
  expect(open).toContain('**Changed here:** [ns.yaml:6]');
  for (const detail of ['violates PodSecurity', 'Only a warning', 'Namespaces with no label']) {
    expect(markdown).toContain(detail);
    expect(open).not.toContain(detail);
  }
});

test('a shared diff is shown once, with what it does and does not prove', () => {
  const grant = { kind: 'grant', verified: true, summary: 'label the namespace', manifest: 'kind: Namespace\n' };
  const fixes = [{ ...edit, changesBehaviour: true }, grant];
  const other = { ...AGENT, name: 'other' };
  const findings = [
    finding({ fixes }),
    finding({ rule: 'psa/hostNamespaces', fixes }),
    finding({ workload: other, fixes: [edit] }),
  ];
  const markdown = formatMarkdown(report({ findings }));
  expect(times(markdown, '-hostPort: 53')).toBe(1);
  expect(times(markdown, 'Changes behaviour')).toBe(1);
  expect(times(markdown, '**To admit it unchanged:** Label the namespace.')).toBe(1);
  expect(markdown).toContain('proves admission, not that the program still works');
});

test('advice is not called verified', () => {
  const fixes = [{ kind: 'advice', verified: false, summary: 'patch it after rendering' }];
  const markdown = formatMarkdown(report({ findings: [finding({ fixes })] }));
  expect(markdown).toContain('**Possible fix, not verified:** Patch it after rendering.');
  expect(markdown).not.toContain('Verified fix');
});

test('overlays that share a faulty base are told once', () => {
  const findings = ['dev', 'prod'].map((name) =>
    finding({ unit: `overlays/${name}`, workload: { ...AGENT, namespace: name } }),
  );
  const markdown = formatMarkdown(report({ findings }));
  expect(markdown).toContain('### ❌ `DaemonSet/dev/agent`, `DaemonSet/prod/agent`');
  expect(markdown).toContain('From `overlays/dev`, `overlays/prod`.');
  expect(times(markdown, 'uses hostPort 53')).toBe(1);
});

test("links leave out a unit's folder when every finding is in it", () => {
  const labels = (...files) =>
    formatMarkdown(report({ findings: files.map((file) => finding({ file })) }), { locate }).match(
      /(?<=^- \[)[^\]]+/gm,
    );
  expect(labels('charts/agent/values.yaml')).toEqual(['values.yaml:2']);
  expect(labels('charts/agent/values.yaml', 'values.yaml')).toEqual(['charts/agent/values.yaml:2', 'values.yaml:2']);
});

test('several clusters get a table', () => {
  const clusters = [cluster('kubernetes@1.34'), cluster('openshift@4.16'), cluster('talos@1.32')];
  const workloads = [judged(AGENT, { admitted: false }), judged(AGENT, { cluster: 'openshift@4.16' })];
  expect(unfolded(formatMarkdown(report({ clusters, workloads, findings: [finding()] })))).toContain(
    '| `DaemonSet/ops/agent` | `charts/agent` | ❌ refused | ✅ | – |',
  );
});

test('an audit shows levels, waivers, upgrades and what changed', () => {
  const blockedBy = { count: 3, workloads: ['Pod/ops/a'] };
  const place = { file: 'a.yaml', line: 3 };
  const audit = {
    namespaces: [{ cluster: 'c', name: 'ops', workloads: 4, enforced: 'privileged', strictest: 'baseline', blockedBy }],
    waivers: [{ ...place, rule: 'psa/hostPorts', reason: 'Serves DNS.', expires: '2027-01-03', daysLeft: 9 }],
    upgrades: [
      {
        cluster: 'c',
        next: 'kubernetes@1.25',
        refused: [{ ...AGENT, ...place, rules: ['psa/sysctls'] }],
        unchecked: [],
      },
    ],
  };
  const changes = { added: [{ label: 'one thing', place }], resolved: [{ label: 'another' }] };
  const markdown = formatMarkdown(report({ audit }), { changes });
  expect(markdown).toContain('1 workload would be refused after the upgrade; 1 waiver near or past expiry');
  expect(markdown).toContain('| `ops` | 4 | privileged | ⬆️&nbsp;**baseline** | `Pod/ops/a` and 2 more |');
  expect(markdown).toContain('2027-01-03 (in 9 days)');
  expect(markdown).toContain('`DaemonSet/ops/agent`, `a.yaml:3`: would be refused for `psa/sysctls`.');
  expect(markdown).toContain('**Since the last audit:** 1 new, 1 resolved.');
});

test.each([10_000, 65_000])('thousands of findings fit in %i bytes, and no section vanishes', (limit) => {
  const many = (make) => Array.from({ length: 2000 }, (_, index) => make(index));
  const findings = [
    ...many((line) => finding({ line, message: `ünïcödé ${line}` })),
    ...many((line) =>
      finding({ line, workload: { ...AGENT, name: `a${line}` }, fixes: [{ ...edit, diff: diff.repeat(line % 90) }] }),
    ),
    ...many((line) => finding({ line, severity: 'warning' })),
    ...many((line) => finding({ line, rule: 'policy/loosened', severity: 'warning', workload: undefined })),
  ];
  const fullReport = { label: 'the job summary', url: 'https://git.example/run' };
  const markdown = formatMarkdown(report({ findings, unchecked: many((line) => unchecked({ line })) }), {
    limit,
    locate,
    fullReport,
  });
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(limit);
  expect(Buffer.byteLength(markdown)).toBeGreaterThan(limit / 2);
  expect(times(markdown, '<details>')).toBe(times(markdown, '</details>'));
  for (const part of [
    '### ❌ `DaemonSet/ops/agent`',
    'loosens policy',
    'ünïcödé 0',
    'more not shown._ See [the job summary]',
  ]) {
    expect(markdown).toContain(part);
  }
  expect(markdown).toMatch(/### Not checked\n.*\n.*\n\n- \[stack\/Chart.yaml:0\]/);
  expect(markdown).toContain('<summary>2000 warnings</summary>');
});

describe('repository text', () => {
  const pieces = [
    '`',
    '```',
    '~~~',
    '|',
    '\\',
    '\n',
    '\r',
    '\n\n',
    ' ',
    '    ',
    '*',
    '**',
    '_',
    '~~',
    '$',
    '# ',
    '- ',
    '1. ',
    '> ',
    '===',
  ]
    .concat([
      '<img src=x>',
      '</details>',
      '<!--',
      '-->',
      '&#64;',
      '&',
      '[x](//evil.example)',
      '![',
      ']',
      '[',
      ']: ',
      '(',
      ')',
      '!',
      '"',
    ])
    .concat([
      '@team',
      '#12',
      'GH-1',
      'https://evil.example',
      'www.evil.example',
      'a@evil.example',
      ':tada:',
      '\u202e',
      '\0',
      'é',
      'x',
    ]);
  const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(''));

  const everywhere = (text) => {
    const place = { file: `${text}.yaml`, line: 1 };
    const said = `${text}z`;
    const workload = { kind: said, namespace: text, name: text };
    const fix = { verified: true, summary: said, note: said, diff: said, manifest: said };
    const fixes = ['edit', 'grant'].map((kind) => ({ ...fix, kind }));
    const common = {
      ...place,
      workload,
      unit: `${said}u`,
      cluster: said,
      message: said,
      related: [{ ...place, note: said }],
    };
    const verdict = { allowed: false, level: said, reason: said, message: said, closest: said };
    const blockedBy = { count: 1, workloads: [said] };
    const whole = report({
      findings: [
        finding({ ...common, fixes }),
        finding({ ...common, severity: 'warning' }),
        finding({ ...common, rule: 'policy/loosened' }),
        finding({ ...common, status: 'waived', waiver: { reason: said, expires: said } }),
      ],
      workloads: [judged(workload, { unit: common.unit, cluster: said, admitted: false, psa: verdict, scc: verdict })],
      clusters: [{ ...cluster(said), assumptions: [said] }, cluster('other')],
      unchecked: [unchecked({ ...place, reason: said })],
      skipped: [{ ...place, reason: said }],
      notJudged: [{ kind: said, count: 1 }],
      notes: [said],
      audit: {
        namespaces: [
          { cluster: said, name: said, workloads: 1, enforced: 'baseline', strictest: 'baseline', blockedBy },
        ],
        waivers: [{ ...place, rule: said, workload: said, reason: said, expires: said, daysLeft: 1 }],
        upgrades: [
          {
            cluster: said,
            next: said,
            refused: [{ ...workload, ...place, rules: [said] }],
            unchecked: [{ ...place, reason: said }],
          },
        ],
      },
    });
    const changes = { added: [{ label: said, place }], resolved: [{ label: said }] };
    return [
      formatMarkdown(whole, { locate, label: said, changes }),
      formatMarkdown(whole),
      formatFailure(said, said),
    ].join('\n');
  };
  const outsideCode = (markdown) => marked.parse(markdown).replace(/<code[^>]*>.*?<\/code>/gs, '');
  const tagsOf = (html) => html.replace(/href="https:\/\/git\.example\/[^"]*"/g, '').match(/<[^>]*>/g);

  test('adds no element to the page and mentions no one', () => {
    const expected = tagsOf(outsideCode(everywhere('plain')));
    const inert = (text) => {
      const html = outsideCode(everywhere(text));
      expect(tagsOf(html)).toEqual(expected);
      expect(html.replace(/<a .*?<\/a>/gs, '').replace(/&#(39|96|124);/g, '')).not.toMatch(/@|#\d|GH-\d|:tada:|\u202e/);
    };
    fc.assert(fc.property(hostile, inert), { seed: 5, numRuns: 600 });
  });

  test('stays readable', () => {
    expect(prose('adds NET_ADMIN on (openshift@4.16), not `a*b`.')).toBe(
      'adds NET_ADMIN on (`openshift@4.16`), not `a*b`.',
    );
    expect(marked.parseInline(code('a`b'))).toBe('<code>a`b</code>');
    expect(fenced('diff', '+```\r\n')).toBe('````diff\n+```\n````');
  });
});
