// The workflows that `podgate init` writes.

/** An expression for GitHub to fill in. */
const expression = (text: string): string => `$\{{ ${text} }}`;

function job(name: string, input: string, needsFetch: boolean): string {
  return `jobs:
  ${name}:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: podgate/podgate@v0
        with:
          ${input}
${needsFetch ? '          fetch: true # the repository uses remote charts or bases\n' : ''}`;
}

export function pullRequestWorkflow(needsFetch: boolean): string {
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
${job('podgate', 'changed-only: true', needsFetch)}`;
}

export function auditWorkflow(needsFetch: boolean): string {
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
${job('audit', 'audit: true', needsFetch)}`;
}
