# podgate scan examples/scc --cluster openshift@4.16
# OpenShift gives each project its own range of user ids, and 1000 is in none.
apiVersion: apps/v1
kind: Deployment
metadata: { name: catalog, namespace: shop }
spec:
  selector: { matchLabels: { app: catalog } }
  template:
    metadata: { labels: { app: catalog } }
    spec:
      serviceAccountName: catalog
      containers:
        - name: app
          image: example.com/catalog:1
          securityContext:
            allowPrivilegeEscalation: false
            runAsUser: 1000
