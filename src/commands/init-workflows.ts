// The workflows that `podgate init` writes.

/** An expression for GitHub to fill in. */
const expression = (text: string): string => `$\{{ ${text} }}`;

/** What the repository asks of a workflow. */
export interface Needs {
  needsFetch: boolean;
  needsKyverno: boolean;
}

// A real name could be a stranger's repository, whose code would then run with the workflow's token.
export const ACTION_STUB = 'OWNER/REPO@COMMIT';
const ACTION = `${ACTION_STUB} # replace with the repository that holds podgate, and a commit of it`;

const KYVERNO_STEP = `      - uses: kyverno/action-install-cli@v0.2.0 # podgate runs the repository's Kyverno policies with it
        with:
          release: v1.17.1
`;

function job(name: string, input: string, { needsFetch, needsKyverno }: Needs): string {
  return `jobs:
  ${name}:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
${needsKyverno ? KYVERNO_STEP : ''}      - uses: ${ACTION}
        with:
          ${input}
${needsFetch ? '          fetch: true # the repository uses remote charts or bases\n' : ''}`;
}

export function pullRequestWorkflow(needs: Needs): string {
  return `name: podgate
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  pull-requests: write
# A slower, older run must not overwrite a newer one's comment.
concurrency:
  group: podgate-${expression('github.ref')}
  cancel-in-progress: true
${job('podgate', 'changed-only: true', needs)}`;
}

export function auditWorkflow(needs: Needs): string {
  return `# Scans everything and keeps one tracking issue. It also keeps downloads that every pull request can use.
name: podgate audit
on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
permissions:
  contents: read
  issues: write
concurrency: podgate-audit
${job('audit', 'audit: true', needs)}`;
}
