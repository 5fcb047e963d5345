replicas: 1
hostNetwork: true
