name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: ${{ runner.temp }}/micromamba-bin/micromamba
          init-shell: none
      - run: PATH="$RUNNER_TEMP/micromamba-bin:$PATH" .ci/run
