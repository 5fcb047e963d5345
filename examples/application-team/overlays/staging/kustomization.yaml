namespace: staging
resources:
  - ../../base
  - namespace.yaml
