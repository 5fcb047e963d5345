import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KUBELET_PATTERNS } from '../../src/explain/paste/kubelet.ts';
import { LOOKALIKES as LOOKALIKE_PATTERNS, lookalikesIn } from '../../src/explain/paste/lookalikes.ts';
import { HEADINGS, parsePaste, RUNNING_POD } from '../../src/explain/paste/parse.ts';
import { POLICY_PATTERNS } from '../../src/explain/paste/policies.ts';
import { POLICY_SIGNS } from '../../src/explain/paste/policy-signs.ts';
import { PSA_SIGNS } from '../../src/explain/paste/psa.ts';
import { SUBJECT_PATTERNS } from '../../src/explain/paste/subject.ts';
import { ruleOf } from '../../src/findings/rules.ts';
import { LOOKALIKES, REPORTS } from './reports.ts';

const words = (...parts) => parts.filter(Boolean).join(' ');

function reading(text) {
  return parsePaste(text).flatMap(({ engine, outcome, standard, pod, owner, namespace, isCut, complaints }) => [
    words(
      engine,
      outcome,
      standard && `${standard.level}:${standard.version}`,
      pod && `pod=${pod}`,
      owner && `owner=${owner.kind}/${owner.name}`,
      namespace && `ns=${namespace}`,
      isCut && 'cut',
    ),
    ...complaints.map(({ rule, values, containers }) =>
      words(rule, values.join(), containers.length > 0 && `@${containers}`),
    ),
  ]);
}

const causes = (text) => parsePaste(text).flatMap(({ complaints }) => complaints.map(({ rule }) => rule));

describe('reported messages', () => {
  it.each(Object.entries(REPORTS))('%s', (_, [text, ...expected]) => {
    expect(reading(text)).toEqual(expected);
  });

  it.each(LOOKALIKES)('is no admission message: %s', (text, word) => {
    expect(parsePaste(text)).toEqual([]);
    expect(lookalikesIn(text).join()).toContain(word);
  });
});

describe('other shapes', () => {
  const PRIVILEGED = 'privileged (container "a" must not set securityContext.privileged=true)';
  const SCC = 'unable to validate against any security context constraint: ';

  it('tells an audit annotation from a warning', () => {
    const annotations = {
      'pod-security.kubernetes.io/audit-violations': `would violate PodSecurity "baseline:v1.30": ${PRIVILEGED}`,
    };
    expect(reading(JSON.stringify({ annotations }))).toEqual(['psa audit baseline:v1.30', 'psa/privileged @a']);
  });

  it('does not call a fragment a refusal', () => {
    expect(reading(PRIVILEGED)).toEqual(['psa unknown baseline:latest', 'psa/privileged @a']);
  });

  it('calls a list of unusable SCCs the cause only when the list is whole', () => {
    const record = 'provider "anyuid": Forbidden: not usable by user or serviceaccount';
    expect(reading(SCC + record)).toEqual(['scc refused', 'scc/unauthorized anyuid']);
    expect(reading(`${SCC}[${record}, prov`)).toEqual(['scc refused cut']);
  });

  it('leaves out restricted-v3 while another SCC has something to say', () => {
    const users =
      'provider restricted-v3: .spec.securityContext.hostUsers: Invalid value: null: Host Users must be set to false';
    const group =
      'provider restricted-v2: .spec.securityContext.fsGroup: Invalid value: [5]: 5 is not an allowed group';
    expect(reading(`${SCC}[${group}, ${users}]`)).toEqual(['scc refused', 'scc/fsGroup 5']);
    expect(causes(SCC + users)).toEqual(['scc/userNamespaceLevel']);
  });

  it('says which SCCs refuse any seccomp profile, since that error names none', () => {
    const [text] = REPORTS['SCC: folded YAML'];
    expect(parsePaste(text)[0].notes.join()).toContain('such as anyuid');
  });

  it('keeps workloads apart that differ only in their namespace', () => {
    const line = (namespace) =>
      `${namespace}  3m  Warning  FailedCreate  daemonset/tap  Error creating: pods "tap-x2x4b" is forbidden: violates PodSecurity "baseline:latest": ${PRIVILEGED}\n`;
    expect(parsePaste(line('red') + line('blue') + line('red')).map(({ namespace }) => namespace)).toEqual([
      'red',
      'blue',
    ]);
  });

  it('reads a log whose wrapped lines each start with a colour code', () => {
    expect(
      causes(
        `\u001b[31mviolates PodSecurity &quot;baseline:latest&quot;: host\u001b[0m\r\n\u001b[31m namespaces (hostIPC=true)`,
      ),
    ).toEqual(['psa/hostNamespaces']);
  });
});

describe('any input', () => {
  const texts = Object.values(REPORTS).map(([text]) => text);
  const sample = fc.constantFrom(...texts);
  const options = { seed: 7, numRuns: 300 };

  it('never throws, and names only known rules', () => {
    const piece = fc
      .tuple(sample, fc.nat(900), fc.nat(400))
      .map(([text, start, length]) => text.slice(start, start + length));
    const pasted = fc.array(fc.oneof(piece, fc.string({ unit: 'binary' }))).map((parts) => parts.join(''));
    fc.assert(
      fc.property(pasted, (text) => {
        expect(causes(text).filter((rule) => !ruleOf(rule))).toEqual([]);
        expect(lookalikesIn(text)).toBeInstanceOf(Array);
      }),
      options,
    );
  });

  it('finds the same causes at any width and under any depth of quoting', () => {
    const oneLine = fc.constantFrom(...texts.filter((text) => !text.includes('\n')));
    fc.assert(
      fc.property(oneLine, fc.integer({ min: 20, max: 200 }), fc.nat(3), (text, width, depth) => {
        const quoted = Array.from({ length: depth }).reduce((inner) => JSON.stringify(inner), text);
        expect(causes(quoted.replace(new RegExp(`.{${width}}`, 'g'), '$&\n    '))).toEqual(causes(text));
      }),
      options,
    );
  });

  it('invents no cause when the text is cut', () => {
    fc.assert(
      fc.property(sample, fc.nat(1200), (text, length) => {
        expect(causes(text)).toEqual(expect.arrayContaining(causes(text.slice(0, length))));
      }),
      options,
    );
  });

  it('has a bound on every repetition, so that work is linear in the text', () => {
    const within = (value) =>
      value instanceof RegExp ? [value] : typeof value === 'object' ? Object.values(value).flatMap(within) : [];
    const patterns = within([
      HEADINGS,
      RUNNING_POD,
      POLICY_PATTERNS,
      POLICY_SIGNS,
      PSA_SIGNS,
      SUBJECT_PATTERNS,
      KUBELET_PATTERNS,
      LOOKALIKE_PATTERNS,
    ]);
    expect(patterns.length).toBeGreaterThan(100);
    expect(
      patterns.filter(({ source }) => /[*+]|,\}/.test(source.replace(/\\./g, '').replace(/\[[^\]]*\]/g, ''))),
    ).toEqual([]);
  });

  // Work that grew with the square of these would not end.
  it.each([
    'a',
    ' ',
    '"',
    '\\',
    '[',
    'container "a", ',
    'provider a',
    ': Invalid value: ',
    'unable to admit pod: [',
    'pods "a',
  ])('gets through a megabyte of %j', (unit) => {
    const text = `violates PodSecurity "baseline:latest": ${'unable to admit pod: ['}${unit.repeat(2 ** 20 / unit.length)}`;
    expect(parsePaste(text).map(({ engine }) => engine)).toEqual(['psa', 'psp']);
  });
});
