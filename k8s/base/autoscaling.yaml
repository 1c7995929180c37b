# Written by k8s/generate, from the chart.
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: callmem-api
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: callmem-api
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 75
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: callmem-extractor-cpu
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: extractor-cpu
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: callmem-extractor-cpu
  minReplicas: 1
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 75
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: callmem-indexer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: indexer
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: callmem-indexer
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 75
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: callmem-transcriber
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: transcriber
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: callmem-transcriber
  minReplicas: 1
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 75
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: callmem-writer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: callmem-writer
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 75
