apiVersion: apps/v1
kind: Deployment
metadata:
  name: index
  namespace: search
spec:
  selector:
    matchLabels: { app: index }
  template:
    metadata:
      labels: { app: index }
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: index
          image: example.org/index:8.1
          readinessProbe:
            httpGet:
              host: 127.0.0.1
              port: 9200
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
