apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: metrics
  namespace: ops
spec:
  selector:
    matchLabels: { app: metrics }
  template:
    metadata:
      labels: { app: metrics }
    spec:
      containers:
        - name: metrics
          image: example.com/metrics:1
      hostPID: true
