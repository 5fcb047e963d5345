apiVersion: v1
kind: Namespace
metadata:
  name: store
  labels:
    pod-security.kubernetes.io/enforce: baseline
