# Written by podgate snapshot --pods. Name this file under running in .podgate.yaml.
---
apiVersion: v1
kind: Pod
metadata:
  name: orders-0
  namespace: e2e
  ownerReferences:
    - apiVersion: example.org/v1
      kind: Queue
      name: orders
      controller: true
spec:
  containers:
    - name: broker
      securityContext:
        allowPrivilegeEscalation: false
  serviceAccountName: default
  securityContext:
    runAsUser: 1001
    runAsNonRoot: true
    seccompProfile:
      type: RuntimeDefault
