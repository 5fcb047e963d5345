# podgate scan examples/psp --cluster kubernetes@1.22
# Under hostNetwork the metrics port is a host port too, and the policy allows only 53.
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: dns, namespace: edge }
spec:
  selector: { matchLabels: { app: dns } }
  template:
    metadata: { labels: { app: dns } }
    spec:
      serviceAccountName: dns
      hostNetwork: true
      containers:
        - name: dns
          image: example.com/dns:1
          ports:
            - containerPort: 53
            - containerPort: 9153
