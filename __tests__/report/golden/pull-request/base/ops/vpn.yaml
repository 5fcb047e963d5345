apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: vpn
  namespace: ops
spec:
  selector:
    matchLabels: { app: vpn }
  template:
    metadata:
      labels: { app: vpn }
    spec:
      containers:
        - name: vpn
          image: example.com/vpn:1
          securityContext:
            privileged: true
