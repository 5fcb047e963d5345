# Make the job "podgate" a required status check. Add no `paths` filter: a skipped workflow never reports.
name: podgate

on:
  pull_request:
  merge_group:
  # Keeps downloads that every pull request can use.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: podgate-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  podgate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/REPO@COMMIT # replace with the repository that holds podgate, and a commit of it
        with:
          changed-only: true
          fetch: true # for remote charts and bases
          suggestions: true
