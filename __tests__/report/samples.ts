export const AGENT = { kind: 'DaemonSet', namespace: 'ops', name: 'agent' };

export function finding(fields = {}) {
  const base = {
    rule: 'psa/hostPorts',
    severity: 'error',
    status: 'new',
    workload: AGENT,
    unit: 'charts/agent',
    cluster: 'kubernetes@1.34',
    message: 'container "agent" uses hostPort 53; baseline allows none',
    found: 'container "agent" uses hostPort 53',
    allowed: 'baseline allows none',
    file: 'envs/prod.yaml',
    line: 2,
    related: [],
    fixes: [],
    ...fields,
  };
  return { fingerprint: [base.rule, base.workload?.name, base.unit, base.cluster].join(':'), ...base };
}

export function unchecked(fields = {}) {
  const reason = 'dependency "redis" is not vendored';
  return { file: 'stack/Chart.yaml', line: 5, reason, unit: 'stack', status: 'new', severity: 'error', ...fields };
}

export function judged(workload, fields = {}) {
  return {
    ...workload,
    file: 'a.yaml',
    line: 1,
    unit: 'charts/agent',
    cluster: 'kubernetes@1.34',
    admitted: true,
    ...fields,
  };
}

export function cluster(name) {
  return { name, profile: name, engines: ['psa'], assumptions: ['namespaces with no label enforce baseline'] };
}

/** A report whose workloads and counts follow from its findings, unless they are given. */
export function report({ summary = {}, ...fields } = {}) {
  const { findings = [], unchecked = [] } = fields;
  const refusals = findings.filter(({ workload, severity }) => workload && severity === 'error');
  const psa = {
    allowed: false,
    level: 'baseline:latest',
    reason: 'the default level',
    message: 'violates PodSecurity',
  };
  const refused = refusals.map(({ workload, unit, cluster }) =>
    judged(workload, { unit, cluster, admitted: false, psa }),
  );
  const workloads = fields.workloads ?? [...refused, judged({ kind: 'Deployment', namespace: 'shop', name: 'fine' })];
  const count = (status, severity) =>
    findings.filter((one) => one.status === status && (severity ?? one.severity) === one.severity).length;
  const errors = count('new', 'error');
  const blocked = unchecked.some(({ status, severity }) => status === 'new' && severity === 'error');
  return {
    version: 1,
    summary: {
      result: blocked ? 'unchecked' : errors > 0 ? 'failed' : 'passed',
      failOn: 'error',
      units: 2,
      workloads: workloads.length,
      refused: workloads.filter(({ admitted }) => !admitted).length,
      errors,
      warnings: count('new', 'warning'),
      notices: count('new', 'notice'),
      existing: count('existing'),
      waived: count('waived'),
      fixed: 0,
      unchecked: unchecked.length,
      ...summary,
    },
    clusters: [cluster('kubernetes@1.34')],
    workloads,
    findings,
    unchecked,
    units: [],
    skipped: [],
    notJudged: [],
    ledger: { files: [], objects: [] },
    notes: [],
    ...fields,
  };
}

export const locate = ({ file, line }) => ({
  url: `https://git.example/blob/${encodeURIComponent(file)}#L${line}`,
  line,
});
export const times = (text, part) => text.split(part).length - 1;

/** The lines of a page that show without a click. */
export function unfolded(markdown) {
  let depth = 0;
  const shows = (line) => {
    const before = depth;
    depth += Number(/^ *<details>/.test(line)) - Number(/^ *<\/details>$/.test(line));
    return before === 0;
  };
  return markdown.split('\n').filter(shows).join('\n');
}

/** At 120 characters to a row, without the targets of links. */
export const rowsOf = (markdown) =>
  unfolded(markdown)
    .split('\n')
    .reduce((rows, line) => rows + Math.ceil(line.replace(/\]\([^)]*\)/g, ']').trim().length / 120), 0);
