namespace: production
resources:
  - ../../base
  - namespace.yaml
  - quota.yaml
