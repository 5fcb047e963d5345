apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: agent, namespace: ops }
spec:
  chart:
    spec:
      chart: ./charts/agent
      sourceRef: { kind: GitRepository, name: flux-system, namespace: flux-system }
  values:
    hostPID: true
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: { name: cache, namespace: ops }
spec:
  chart:
    spec:
      chart: cache
      version: 2.0.0
      sourceRef: { kind: HelmRepository, name: vendor }
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: { name: vendor, namespace: ops }
spec: { url: https://charts.example.com }
