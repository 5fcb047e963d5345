# A changed values file or Namespace can refuse pods in other files, so the hook scans the repository, not file names.
- id: podgate
  name: podgate
  description: Fails a commit whose pods PSA, a PodSecurityPolicy or an OpenShift SCC would refuse.
  entry: podgate scan
  language: node
  # pre-commit leaves deleted files out of its list, and deleting a Namespace or a grant can refuse pods.
  always_run: true
  pass_filenames: false
