apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
  namespace: ops
spec:
  selector:
    matchLabels: { app: logs }
  template:
    metadata:
      labels: { app: logs }
    spec:
      containers:
        - name: logs
          image: example.com/logs:1
      volumes:
        - name: logs
          hostPath: { path: /var/log }
