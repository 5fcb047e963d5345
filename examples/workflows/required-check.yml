# Make the job "podgate" a required status check. Add no `paths` filter: a skipped workflow never reports.
name: podgate

on:
  pull_request:
  merge_group:
  # Fills a cache that every pull request can read.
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
      - uses: actions/cache@v5
        with:
          path: ~/.cache/podgate
          key: podgate-${{ runner.os }}-${{ github.sha }}
          restore-keys: podgate-${{ runner.os }}-
      - uses: podgate/podgate@v0
        with:
          changed-only: true
          suggestions: true
