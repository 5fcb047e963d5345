apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
  namespace: ops
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      hostPID: true
      containers:
        - name: app
          image: example.com/agent:1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: probe
  namespace: ops
spec:
  selector:
    matchLabels: { app: probe }
  template:
    metadata:
      labels: { app: probe }
    spec:
      hostIPC: true
      containers:
        - name: app
          image: example.com/probe:1
