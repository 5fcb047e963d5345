# podgate: scan --cluster kubernetes@1.24
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: { name: web }
spec:
  hostPorts: [{ min: 80, max: 80 }]
  volumes: [projected, secret]
  runAsUser: { rule: RunAsAny }
  seLinux: { rule: RunAsAny }
  fsGroup: { rule: RunAsAny }
  supplementalGroups: { rule: RunAsAny }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: web, namespace: shop }
rules:
  - { apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [web], verbs: [use] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: web, namespace: shop }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: web }
subjects: [{ kind: ServiceAccount, name: default }]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: app
          image: example.com/web:1
          ports:
            - { containerPort: 8443, hostPort: 443 }
