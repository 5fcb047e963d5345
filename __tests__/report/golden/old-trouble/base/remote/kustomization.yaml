resources: [https://example.com/operator.yaml]
