# A changed values file or Namespace can refuse pods in other files, so the hook scans the repository, not file names.
- id: podgate
  name: podgate
  description: Fails a commit whose pods PSA, a PodSecurityPolicy or an OpenShift SCC would refuse.
  entry: podgate scan
  language: node
  files: \.(ya?ml|json|tpl|tgz)$|(^|/)Kustomization$
  pass_filenames: false
