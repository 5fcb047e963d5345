import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { code, fenced, prose } from '../../src/report/markdown/escape.ts';
import { formatFailure, formatMarkdown } from '../../src/report/markdown/index.ts';
import { AGENT, cluster, finding, judged, locate, report, rowsOf, times, unchecked, unfolded } from './samples.ts';

const base = { commit: 'abcdef0123456789', policyFrom: 'base' };
const diff = '--- a/envs/prod.yaml\n+++ b/envs/prod.yaml\n@@ -2 +1,0 @@\n-hostPort: 53\n';
const edit = { kind: 'edit', verified: true, summary: 'remove the host port', diff };
const fullReport = { label: 'the job summary', url: 'https://git.example/run' };
const loosened = (fields) => finding({ rule: 'policy/loosened', severity: 'warning', workload: undefined, ...fields });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const named = (name, fields) => finding({ workload: { ...AGENT, name }, ...fields });
const page = (fields, options) => formatMarkdown(report(fields), options);
const changedOnly = { files: [{ file: 'b.yaml', state: 'set-aside', code: 'unchanged' }], objects: [] };

test.each([
  ['✅ podgate: every workload would be admitted', {}],
  ['ℹ️ podgate: no workloads found', { workloads: [] }],
  ['✅ podgate: this change affects no workload', { base, workloads: [], ledger: changedOnly }],
  [
    '❌ podgate: 1 thing to fix; 1 workload would be refused',
    { findings: [finding(), finding({ rule: 'psa/privileged' })] },
  ],
  [
    '❌ podgate: 1 thing to fix; 1 workload would be admitted but not start',
    { findings: [finding({ rule: 'kubelet/runAsNonRoot' })] },
  ],
  [
    '⚠️ podgate: 1 thing to fix (set not to fail the check); 1 workload would be refused',
    { findings: [finding()], summary: { result: 'passed', failOn: 'never' } },
  ],
  ['✅ podgate: no new refusals', { base, findings: [finding({ status: 'existing' })] }],
  ['✅ podgate: no new refusals; 1 warning', { base, findings: [finding({ severity: 'warning' })] }],
  ['✅ podgate: 1 workload would be refused despite a waiver', { findings: [finding({ status: 'waived' })] }],
  ['❌ podgate: 1 item could not be checked', { unchecked: [unchecked()], workloads: [] }],
  ['⚠️ podgate: 1 item could not be checked', { unchecked: [unchecked({ severity: 'warning' })] }],
  ['✅ podgate: every checked workload would be admitted', { unchecked: [unchecked({ status: 'existing' })] }],
  ['❌ podgate: 1 thing to fix', { findings: [finding({ rule: 'kube/invalid', workload: undefined })] }],
  ['⚠️ podgate: policy is loosened', { base, findings: [loosened()] }],
  [
    '❌ podgate: 1 thing to fix (warnings are set to fail the check)',
    { findings: [finding({ severity: 'warning', muted: true })], summary: { result: 'failed', failOn: 'warning' } },
  ],
])('the title can be %s', (title, fields) => expect(page(fields).split('\n')[0]).toBe(`### ${title}`));

describe('an entry', () => {
  test('shows its line, whom it hits, the fault, the rule and the diff, and folds the rest', () => {
    const grant = { kind: 'grant', verified: true, summary: 'label the namespace' };
    const related = [{ file: 'ns.yaml', line: 6, note: 'enforces baseline' }];
    const findings = [
      finding({ related, fixes: [edit, grant] }),
      finding({ line: 9, severity: 'warning', message: 'only a warning' }),
    ];
    const markdown = page({ findings }, { locate });
    const open = unfolded(markdown);
    expect(open).toContain(
      '**[envs/prod.yaml:2](https://git.example/blob/envs%2Fprod.yaml#L2)** · `DaemonSet/ops/agent`',
    );
    expect(open).toMatch(/Container "agent" uses.*`psa\/hostPorts`.*Verified fix.*```diff\n-hostPort: 53\n```/s);
    for (const detail of [
      'violates PodSecurity',
      'Only a warning',
      'Namespaces with no label',
      'Label the namespace',
      'ns.yaml:6',
      'proves admission',
    ]) {
      expect(markdown).toContain(detail);
      expect(open).not.toContain(detail);
    }
  });

  test('has a remedy only where neither its message nor a fix gives one', () => {
    const unauthorized = (fields) => finding({ rule: 'psp/unauthorized', allowed: undefined, ...fields });
    expect(page({ findings: [finding()] })).not.toContain('Fix:');
    expect(page({ findings: [unauthorized({ fixes: [edit] })] })).not.toContain('Bind the');
    expect(
      times(page({ findings: [unauthorized(), unauthorized({ line: 9 })] }), '**Fix:** Bind the service account'),
    ).toBe(1);
  });

  test('refers to a fix that an earlier one has, and only the first diff shows', () => {
    const other = {
      ...edit,
      summary: 'drop hostPID',
      changesBehaviour: true,
      diff: diff.replace('hostPort', 'hostPID'),
    };
    const findings = [
      finding({ fixes: [edit] }),
      finding({ line: 5, fixes: [other] }),
      finding({ line: 9, fixes: [edit] }),
    ];
    const markdown = page({ findings });
    expect([times(markdown, '```diff'), times(unfolded(markdown), '```diff')]).toEqual([2, 1]);
    expect(unfolded(markdown)).toMatch(/2\. \S+:9\b.*The same as for number 1.*3\. .*changes behaviour: drop hostPID/s);
  });

  test('says when its fix leaves other workloads to edits of their own', () => {
    const findings = ['a', 'b', 'c'].map((name) =>
      named(name, { fixes: [{ ...edit, diff: diff.replaceAll('prod', name) }] }),
    );
    const markdown = page({ findings });
    expect(times(markdown, '```diff')).toBe(1);
    expect(unfolded(markdown)).toMatch(/3 workloads in `ops`.*@@ envs\/a.yaml:2 @@.*The others take 2 edits/s);
    expect(markdown).toContain('`DaemonSet/ops/a`, `DaemonSet/ops/b`, `DaemonSet/ops/c`');
  });

  test('does not call advice verified', () => {
    const fixes = [{ kind: 'advice', verified: false, summary: 'patch it after rendering' }];
    const markdown = page({ findings: [finding({ fixes })] });
    expect(markdown).toContain('<b>Advice:</b> Patch it after rendering.');
    expect(markdown).not.toContain('Verified fix');
  });

  test('keeps a condition that stands around the messages it merges', () => {
    const lacking = (lacks) =>
      finding({ lacks, container: 'agent', message: `with a=true, ${finding().message} (maybe)` });
    expect(page({ findings: [lacking('a: 1'), lacking('b: 2')] })).toContain(
      'With a=true, container "agent" lacks 2 settings that restricted requires (maybe).',
    );
  });

  test('on a changed line takes in the pods that have no other line', () => {
    const label = { file: 'ns.yaml', line: 6 };
    const running = many(30, (index) => named(`r${index}`, { ...label, changed: true, message: `fault ${index}` }));
    const written = finding({ related: [{ ...label, note: 'enforces baseline', changed: true }] });
    expect(unfolded(page({ base, findings: [...running, written] }))).toMatch(
      /1 thing to fix.*ns.yaml:6.*breaks 31 workloads.*28 more.*Undo it/s,
    );
    expect(unfolded(page({ base, findings: running }))).toMatch(/1 thing to fix.*ns.yaml:6.*30 workloads.*Undo it/s);
  });
});

test('inputs that lack only a download are one line', () => {
  const entries = many(9, (line) => unchecked({ line, code: 'needs-fetch', reason: `needs chart ${line}` }));
  const markdown = page({ unchecked: [...entries, unchecked({ code: 'invalid' })] });
  expect(unfolded(markdown).match(/^- .*/gm)).toEqual([
    expect.stringMatching(/and 8 more.*`fetch: true`/),
    expect.stringContaining('not vendored'),
  ]);
  expect(markdown).toContain('Needs chart 8');
});

describe('what was there before', () => {
  const findings = [finding(), finding({ status: 'existing', line: 9, message: 'an old fault' })];
  const fields = { base, findings, unchecked: [unchecked({ status: 'existing' })], summary: { fixed: 3 } };

  test('is a count with a link in the comment, and a list after the same screen in the job summary', () => {
    const comment = page(fields, { fullReport });
    const summary = page(fields, { fullReport, long: true });
    const link = ' More in [the job summary](https://git.example/run).';
    expect(comment).toContain(
      `This change fixes 3 findings. From before this change: 1 thing to fix, 1 unchecked item. To see this locally: \`podgate scan --base abcdef0\`.${link}`,
    );
    expect(comment).not.toMatch(/old fault|vendored/);
    expect(summary.startsWith(comment.replace(link, ''))).toBe(true);
    expect(summary).toMatch(/old fault.*vendored/s);
  });

  test('is counted within what the change can affect, if only that was judged', () => {
    expect(page({ ...fields, ledger: changedOnly })).toMatch(
      /workloads that this change can affect, .*From before this change: 1 thing to fix in what it can affect, 1 unchecked/s,
    );
  });
});

test('several clusters get a table', () => {
  const clusters = [cluster('kubernetes@1.34'), cluster('openshift@4.16'), cluster('talos@1.32')];
  const workloads = [judged(AGENT, { admitted: false }), judged(AGENT, { cluster: 'openshift@4.16' })];
  const markdown = page({ clusters, workloads, findings: [finding()] });
  expect(unfolded(markdown)).toContain('on `kubernetes@1.34`');
  expect(markdown).toContain('| `DaemonSet/ops/agent` | `charts/agent` | ❌ refused | ✅ | – |');
});

const audited = (name, fields) => ({
  ...{ cluster: 'kubernetes@1.34', name, workloads: 4, enforced: 'baseline', strictest: 'baseline', refused: 0 },
  ...{ blockedBy: { count: 3, workloads: ['Pod/ops/a'] }, unseen: { count: 0, items: [] }, ...fields },
});

describe('an audit', () => {
  const tableOf = (markdown) => unfolded(markdown).replaceAll('&nbsp;', ' ').match(/^\|.*/gm).slice(2);

  test('leads with its namespaces, then shows waivers, upgrades and what changed', () => {
    const place = { file: 'a.yaml', line: 3 };
    const audit = {
      namespaces: [
        audited('plain'),
        audited('dark', { unseen: { count: 2, items: ['x is unchecked'] } }),
        audited('ready', { strictest: 'restricted' }),
        audited('ops', { refused: 1, strictest: 'privileged' }),
      ],
      waivers: [{ ...place, rule: 'psa/hostPorts', reason: 'Serves DNS.', expires: '2027-01-03', daysLeft: 9 }],
      upgrades: [
        {
          cluster: 'c',
          next: 'kubernetes@1.25',
          refused: [{ ...AGENT, ...place, rules: ['psa/sysctls'], message: 'the pod sets a sysctl' }],
          unchecked: [],
        },
      ],
    };
    const changes = { added: [{ label: 'one thing', place }], resolved: [{ label: 'another' }] };
    const markdown = page({ audit, findings: [finding()] }, { changes });
    expect(markdown).toMatch(
      /^.*1 workload would be refused after the upgrade; 1 waiver near or past expiry\n\n.*\n\n\| Namespace /,
    );
    expect(tableOf(markdown).slice(0, 4)).toEqual([
      '| `ops` | baseline | **1** of 4 | – | ❌ Fix `DaemonSet/agent` |',
      '| `ready` | baseline | 0 of 4 | – | ⬆️ Enforce restricted |',
      '| `plain` | baseline | 0 of 4 | – | For restricted, harden `Pod/a` and 2 more |',
      '| `dark` | baseline | 0 of 4 | x is unchecked, and 1 more | For restricted, harden `Pod/a` and 2 more |',
    ]);
    expect(markdown).toContain('2027-01-03 (in 9 days)');
    expect(markdown).toContain('`a.yaml:3` · `DaemonSet/ops/agent`: The pod sets a sysctl. <sub>`psa/sysctls`</sub>');
    expect(markdown).toContain('**Since the last audit:** 1 new, 1 resolved.');
  });

  test('puts like namespaces in one row when there are many, and keeps each in a fold', () => {
    const namespaces = many(60, (index) => audited(`n${index}`, index < 20 && { strictest: 'restricted' }));
    const markdown = page({ audit: { namespaces, waivers: [], upgrades: [] } }, { fullReport });
    expect(tableOf(markdown)).toEqual([
      '| `n0` and 19 more | baseline | 0 of 80 | – | ⬆️ Enforce restricted |',
      '| `n20` and 39 more | baseline | 0 of 160 | – | For restricted, harden `Pod/a` and 119 more |',
    ]);
    expect(markdown).toContain('| `n59` |');
  });
});

test('whatever the report, at most 40 rows show, or 8 if it is green, and the bytes keep to the limit', () => {
  const count = fc.constantFrom(0, 0, 1, 2, 7, 60);
  const word = fc.constantFrom('a', 'some words of a usual length', 'x'.repeat(250), '<&> '.repeat(300));
  const shape = fc.record({
    ...Object.fromEntries(
      'errors labelled warnings notices loose old unseen notes namespaces'.split(' ').map((key) => [key, count]),
    ),
    ...{ text: word, lines: fc.constantFrom(1, 12, 200), clusters: fc.constantFrom(1, 2, 9), hasBase: fc.boolean() },
    ...{ isGreen: fc.boolean(), isLinked: fc.boolean(), limit: fc.constantFrom(10_000, 64_000, undefined) },
  });
  const fits = ({ text, isGreen, limit, ...counts }) => {
    const some = (key, fields) =>
      many(counts[key], (line) => {
        const fixes = ['edit', 'grant'].map((kind) => ({
          ...edit,
          kind,
          summary: text,
          note: text,
          diff: diff + `+${line}\n`.repeat(counts.lines),
        }));
        return named(text + line, { file: text + key, line, message: text, unit: text, fixes, ...fields });
      });
    const label = { file: text, line: 1, note: text, changed: true };
    const codes = ['excluded', 'other-tool', 'unused-patch', 'unused-component', 'operator-pods', 'unchanged'];
    const hasAudit = !isGreen && counts.namespaces > 0;
    const fields = {
      base: counts.hasBase ? base : undefined,
      clusters: many(counts.clusters, (index) => ({ ...cluster(text + index), evidence: text })),
      findings: [
        ...(isGreen ? [] : [...some('errors'), ...some('labelled', { related: [label] })]),
        ...some('warnings', { severity: 'warning' }),
        ...some('warnings', { severity: 'warning', muted: true }),
        ...some('notices', { severity: 'notice' }),
        ...some('loose', loosened({ message: text })),
        ...['existing', 'waived'].flatMap((status) => some('old', { status })),
      ],
      unchecked: many(counts.unseen, (line) =>
        unchecked({ line, reason: line + text, severity: isGreen ? 'warning' : 'error' }),
      ),
      notes: many(counts.notes, () => text),
      ledger: { files: codes.map((one) => ({ file: one, state: 'set-aside', code: one })), objects: [] },
      audit: hasAudit
        ? { namespaces: many(counts.namespaces, (index) => audited(text + index)), waivers: [], upgrades: [] }
        : undefined,
      summary: { fixed: counts.old },
    };
    const markdown = page(fields, {
      limit,
      label: text,
      ...(counts.isLinked && { locate, fullReport, commit: base.commit }),
    });
    expect(rowsOf(markdown)).toBeLessThanOrEqual(isGreen ? 8 : 40);
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(limit ?? Infinity);
    expect(times(markdown, '<details>')).toBe(times(markdown, '</details>'));
    expect(unfolded(markdown)).toMatch(/^.*\n\nJudged as .*Not judged: 1 excluded file/s);
  };
  fc.assert(fc.property(shape, fits), { seed: 14, numRuns: 250 });
});

test('thousands of findings leave no section unmentioned, and link to the rest', () => {
  const findings = [
    ...many(2000, (line) => finding({ line, message: `ünïcödé ${line}` })),
    ...many(2000, (line) => finding({ line, severity: 'warning' })),
    ...many(2000, (line) => loosened({ line })),
  ];
  const markdown = page(
    { findings, unchecked: many(2000, (line) => unchecked({ line })) },
    { limit: 10_000, locate, fullReport },
  );
  expect(unfolded(markdown)).toMatch(
    /2000 things to fix.*ünïcödé 0.*more things to fix.*loosen policy.*Not checked.*2000 warnings/s,
  );
  expect(markdown).toContain('more not shown._ See [the job summary]');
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
    const label = { file: `${text}ns.yaml`, line: 2, note: said, changed: true };
    const whole = report({
      findings: [
        finding({ ...common, fixes }),
        finding({ ...common, line: 2, found: undefined, fixes: [{ ...fix, kind: 'edit', diff: `${said}2` }] }),
        ...['a', 'b'].map((name) => finding({ ...common, line: 3, workload: { ...workload, name }, related: [label] })),
        finding({ ...common, severity: 'warning' }),
        finding({ ...common, rule: 'policy/loosened' }),
        finding({ ...common, status: 'waived', waiver: { reason: said, expires: said } }),
      ],
      workloads: [judged(workload, { unit: common.unit, cluster: said, admitted: false, psa: verdict, scc: verdict })],
      clusters: [{ ...cluster(said), assumptions: [said], evidence: said }, cluster('other')],
      unchecked: [unchecked({ ...place, reason: said })],
      skipped: [{ ...place, reason: said }],
      notJudged: [{ kind: said, count: 1 }],
      notes: [said],
      audit: {
        namespaces: [
          {
            cluster: said,
            name: said,
            workloads: 1,
            enforced: 'baseline',
            strictest: 'baseline',
            blockedBy,
            refused: 0,
            unseen: { count: 1, items: [said] },
          },
        ],
        waivers: [{ ...place, rule: said, workload: said, reason: said, expires: said, daysLeft: 1 }],
        upgrades: [
          {
            cluster: said,
            next: said,
            refused: [{ ...workload, ...place, rules: [said], message: said }],
            unchecked: [{ ...place, reason: said }],
          },
        ],
      },
    });
    const changes = { added: [{ label: said, place }], resolved: [{ label: said }] };
    return [
      formatMarkdown(whole, { locate, label: said, changes }),
      formatMarkdown({ ...whole, audit: undefined }),
      formatFailure(said, said),
    ].join('\n');
  };
  const outsideCode = (markdown) => marked.parse(markdown).replace(/<code[^>]*>.*?<\/code>/gs, '');
  const tagsOf = (html) => html.replace(/href="https:\/\/git\.example\/[^"]*"/g, '').match(/<[^>]*>/g);
  const countsOf = (html) => ['<a ', '<pre', '<h3', '<img'].map((tag) => times(html, tag));

  // Longer text may push an item into a fold, so the elements' order is not compared.
  test('adds no element to the page and mentions no one', () => {
    const expected = outsideCode(everywhere('plain'));
    const inert = (text) => {
      const html = outsideCode(everywhere(text));
      expect(
        tagsOf(html).filter((tag) => !expected.replace(/href="[^"]*"/g, '').includes(tag) && !/^<ol start/.test(tag)),
      ).toEqual([]);
      expect(countsOf(html)).toEqual(countsOf(expected));
      expect(times(html, '<details>')).toBe(times(html, '</details>'));
      expect(html.replace(/<a .*?<\/a>/gs, '').replace(/&#(39|96|124);/g, '')).not.toMatch(/@|#\d|GH-\d|:tada:|\u202e/);
    };
    fc.assert(fc.property(hostile, inert), { seed: 5, numRuns: 300 });
  });

  test('stays readable', () => {
    expect(prose('adds NET_ADMIN on (openshift@4.16), not `a*b`.')).toBe(
      'adds NET_ADMIN on (`openshift@4.16`), not `a*b`.',
    );
    expect(marked.parseInline(code('a`b'))).toBe('<code>a`b</code>');
    expect(fenced('diff', '+```\r\n')).toBe('````diff\n+```\n````');
  });
});
