namespace: prod
resources: [../base]
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/hostPID
        value: true
