# Pushing a tag such as v1.2.3 checks it, makes a release with the packed CLI, and moves the v1 tag that workflows use.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  check:
    uses: ./.github/workflows/ci.yml

  release:
    needs: check
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Compare the tag with package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" "$(npm pack --silent)" --verify-tag --generate-notes
      - name: Move the major tag
        run: git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
