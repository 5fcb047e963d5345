# Annotates the lines to change, keeps one comment, and fails on what the pull request newly breaks.
name: podgate

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A slower, older run must not overwrite a newer one's comment.
concurrency:
  group: podgate-${{ github.ref }}
  cancel-in-progress: true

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
