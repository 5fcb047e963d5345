# Written by podgate snapshot. Name this file under state in .podgate.yaml.
# It holds every object of these kinds: ServiceAccount LimitRange PriorityClass RuntimeClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ClusterPolicy Policy ValidatingPolicy MutatingPolicy ImageValidatingPolicy NamespacedValidatingPolicy NamespacedMutatingPolicy NamespacedImageValidatingPolicy PolicyException ResourceQuota
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: Namespace
metadata:
  name: default
---
apiVersion: v1
kind: Namespace
metadata:
  name: kube-node-lease
---
apiVersion: v1
kind: Namespace
metadata:
  name: kube-public
---
apiVersion: v1
kind: Namespace
metadata:
  name: kube-system
---
apiVersion: v1
kind: Namespace
metadata:
  name: search
  labels:
    pod-security.kubernetes.io/enforce: baseline
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: clusterrole-aggregation-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronjob-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: daemon-set-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployment-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: job-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: replicaset-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: replication-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: resourcequota-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: service-account-controller
  namespace: kube-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: statefulset-controller
  namespace: kube-system
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: system-cluster-critical
description: Used for system critical pods that must run in the cluster, but can be moved to another node if necessary.
preemptionPolicy: PreemptLowerPriority
value: 2000000000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: system-node-critical
description: Used for system critical pods that must not be moved from their current node.
preemptionPolicy: PreemptLowerPriority
value: 2000001000
