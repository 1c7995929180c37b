# Written by k8s/generate, from the chart.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - autoscaling.yaml
  - deployments.yaml
  - migration.yaml
  - networkpolicies.yaml
  - service.yaml
