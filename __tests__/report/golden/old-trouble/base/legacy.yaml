apiVersion: apps/v1
kind: Deployment
metadata:
  name: legacy
  namespace: ops
spec:
  selector:
    matchLabels: { app: legacy }
  template:
    metadata:
      labels: { app: legacy }
    spec:
      hostPID: true
      containers:
        - name: app
          image: example.com/legacy:1
