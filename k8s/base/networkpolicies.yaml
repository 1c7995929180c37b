# Written by k8s/generate, from the chart.
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callmem
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: callmem-api
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: api
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7470}]
      from:
        - podSelector: {}
