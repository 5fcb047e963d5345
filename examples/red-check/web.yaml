apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: store
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: web
          image: example.org/web:1.4
