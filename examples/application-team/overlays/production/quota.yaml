apiVersion: v1
kind: ResourceQuota
metadata:
  name: memory
spec:
  hard:
    requests.memory: 2Gi
