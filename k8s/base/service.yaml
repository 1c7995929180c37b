# Written by k8s/generate, from the chart.
---
apiVersion: v1
kind: Service
metadata:
  name: callmem-api
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.1.0"
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
  ports:
    - name: http
      port: 7470
      targetPort: http
