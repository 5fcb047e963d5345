apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata:
  name: dns
spec:
  hostNetwork: true
  hostPorts:
    - { min: 53, max: 53 }
  volumes: [secret]
  runAsUser: { rule: RunAsAny }
  seLinux: { rule: RunAsAny }
  fsGroup: { rule: RunAsAny }
  supplementalGroups: { rule: RunAsAny }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: dns, namespace: edge }
rules:
  - { apiGroups: [policy], resources: [podsecuritypolicies], resourceNames: [dns], verbs: [use] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: dns, namespace: edge }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: dns }
subjects:
  - { kind: ServiceAccount, name: dns }
