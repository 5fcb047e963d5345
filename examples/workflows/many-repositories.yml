# Audits several repositories from one place. Each gets its own tracking issue.
# AUDIT_TOKEN needs "contents: read" and "issues: write" on all of them.
name: podgate audits

on:
  schedule:
    - cron: "43 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency: podgate-audits

jobs:
  audit:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        include:
          - { repository: example/shop, cluster: kubernetes@1.34 }
          - { repository: example/platform, cluster: openshift@4.16 }
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ matrix.repository }}
          token: ${{ secrets.AUDIT_TOKEN }}
          persist-credentials: false
      - uses: OWNER/REPO@COMMIT # replace with the repository that holds podgate, and a commit of it
        with:
          audit: true
          repository: ${{ matrix.repository }}
          cluster: ${{ matrix.cluster }}
          token: ${{ secrets.AUDIT_TOKEN }}
