image: example.org/cache:7.2

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 999

securityContext:
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]

# Keeps the data on the node's own disk.
localDisk:
  enabled: false
