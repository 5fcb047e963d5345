# Scans everything, keeps one tracking issue, and sends the findings to code scanning.
name: podgate audit

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write
  security-events: write
  actions: read # upload-sarif needs it in a private repository

concurrency: podgate-audit

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: podgate
        uses: OWNER/REPO@COMMIT # replace with the repository that holds podgate, and a commit of it
        with:
          audit: true
          cluster: kubernetes@1.34
          next: "1.35"
          sarif-file: ${{ runner.temp }}/podgate.sarif
      # A partial scan would close the alerts of whatever it could not check.
      - if: ${{ !cancelled() && contains(fromJSON('["passed", "failed"]'), steps.podgate.outputs.result) }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/podgate.sarif
          category: podgate
