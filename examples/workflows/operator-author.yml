# For an operator's own repository: judges every pod that its end-to-end tests start on kind, for restricted and for OpenShift.
name: operator pods

on:
  pull_request:

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: helm/kind-action@v1
      # A watch also catches the pods that the tests delete again. Its output holds their variables: do not upload it.
      - name: Record every pod
        run: |
          kubectl get pods --all-namespaces --watch --output yaml \
            --field-selector metadata.namespace!=kube-system,metadata.namespace!=local-path-storage \
            > podgate-pods.yaml &
          echo $! > "$RUNNER_TEMP/watch.pid"
      - name: End-to-end tests
        run: make test-e2e # yours; outside namespace default, in which OpenShift checks nothing
      - name: Describe the clusters
        run: |
          kill "$(cat "$RUNNER_TEMP/watch.pid")"
          grep -q '^kind: Pod$' podgate-pods.yaml
          cat > podgate-e2e.yaml <<'END'
          running: [podgate-pods.yaml]
          exclude: ["*"] # only what ran is judged; name the grants that you ship under state
          clusters:
            - { name: restricted, cluster: kubernetes, level: restricted }
            - { name: openshift, cluster: openshift }
          END
      - uses: OWNER/REPO@COMMIT # replace with the repository that holds podgate, and a commit of it
        with:
          path: podgate-pods.yaml
          config: podgate-e2e.yaml
          base: none
          comment: never
