apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      hostNetwork: {{ .Values.hostNetwork }}
      containers:
        - name: api
          image: example.com/api:1
          ports:
            - containerPort: 8080
