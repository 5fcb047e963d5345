import { git } from '../../support/repo.ts';

// What GitHub's documentation says of each call. A thrown error is a 422.

function demand(holds, message) {
  if (!holds) throw new Error(message);
}

function text(body) {
  demand(body && Buffer.byteLength(body) <= 65_536, 'Body is too long (maximum is 65536 characters)');
  return body;
}

function add(list, fields) {
  list.push({ id: list.length + 1, ...fields });
  return list.at(-1);
}

function issueFields({ title, body, state = 'open' }) {
  demand(title && title.length <= 256, 'title is too long');
  return { title, body: text(body), state };
}

function append(run, { title, summary, annotations = [] }) {
  demand(title && summary && Buffer.byteLength(summary) <= 65_535, 'invalid output');
  demand(annotations.length <= 50, 'No more than 50 annotations are allowed');
  for (const { path, start_line, end_line, annotation_level, title, message } of annotations) {
    demand(path && message && start_line >= 1 && end_line >= start_line && title.length <= 255, 'invalid annotation');
    demand(['notice', 'warning', 'failure'].includes(annotation_level), 'invalid level');
  }
  run.annotations.push(...annotations);
  return { ...run, output: { annotations_count: run.annotations.length } };
}

function files({ origin }) {
  const diff = (...args) => git(origin, 'diff', 'main...topic', ...args);
  return diff('--name-only')
    .split('\n')
    .map((filename) => ({ filename, patch: diff('--', filename).replace(/^.*?^@@/ms, '@@') }));
}

function review(hub, { event, body, commit_id, comments }) {
  demand(event === 'COMMENT' && body && commit_id === git(hub.origin, 'rev-parse', 'topic'), 'invalid review');
  for (const { path, line, start_line, side, body } of comments) {
    const hunks = [
      ...(files(hub).find(({ filename }) => filename === path)?.patch ?? '').matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))?/gm),
    ];
    const inDiff = hunks.some(([, start, count = 1]) => (start_line ?? line) >= +start && line < +start + +count);
    demand(inDiff && side === 'RIGHT' && (start_line ?? 0) < line && text(body), 'Line could not be resolved');
  }
  return { comments: comments.map((comment) => add(hub.reviewComments, { ...comment, user: hub.viewer })) };
}

const runOf = (hub, id) => hub.checkRuns[id - 1];

export const routes = [
  [/^GET \/issues\/(\d+)\/comments$/, '', (hub, { id }) => hub.comments.filter(({ issue }) => issue === +id)],
  [
    /^POST \/issues\/(7)\/comments$/,
    'pull-requests',
    (hub, { body }) => add(hub.comments, { issue: 7, user: hub.viewer, body: text(body) }),
  ],
  [
    /^POST \/issues\/(\d+)\/comments$/,
    'issues',
    (hub, { id, body }) => add(hub.comments, { issue: +id, user: hub.viewer, body: text(body) }),
  ],
  [
    /^PATCH \/issues\/comments\/(\d+)$/,
    'pull-requests',
    (hub, { id, body }) => Object.assign(hub.comments[id - 1], { body: text(body) }),
  ],
  [
    /^GET \/issues$/,
    '',
    (hub, { query }) =>
      hub.issues
        .filter(({ state }) => ['all', state].includes(query.get('state') ?? 'open'))
        .filter(({ user }) => (query.get('creator') ?? user.login) === user.login)
        .reverse(),
  ],
  [
    /^POST \/issues$/,
    'issues',
    (hub, fields) => add(hub.issues, { ...issueFields(fields), number: 101 + hub.issues.length, user: hub.viewer }),
  ],
  [
    /^PATCH \/issues\/(\d+)$/,
    'issues',
    (hub, fields) =>
      Object.assign(
        hub.issues.find(({ number }) => number === +fields.id),
        issueFields(fields),
      ),
  ],
  [
    /^POST \/check-runs$/,
    'checks',
    (hub, { name, head_sha, conclusion, external_id, output }) =>
      append(add(hub.checkRuns, { name, head_sha, conclusion, external_id, annotations: [] }), output),
  ],
  [/^PATCH \/check-runs\/(\d+)$/, 'checks', (hub, { id, output }) => append(runOf(hub, id), output)],
  [
    /^GET \/check-runs\/(\d+)$/,
    '',
    (hub, { id }) => ({ output: { annotations_count: runOf(hub, id).annotations.length } }),
  ],
  [/^GET \/commits\/\w+\/check-runs$/, '', (hub) => ({ total_count: hub.checkRuns.length, check_runs: hub.checkRuns })],
  [/^GET \/pulls\/7$/, '', (hub) => ({ head: { sha: git(hub.origin, 'rev-parse', 'topic') } })],
  [/^GET \/pulls\/7\/files$/, '', files],
  [/^GET \/pulls\/7\/comments$/, '', (hub) => hub.reviewComments],
  [/^POST \/pulls\/7\/reviews$/, 'pull-requests', review],
];
