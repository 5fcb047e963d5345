replicas: 1
hostNetwork: false
