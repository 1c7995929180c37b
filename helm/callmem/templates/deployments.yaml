{{- range $name, $role := include "callmem.roles" . | fromYaml }}
{{- $it := dict "root" $ "component" $name "role" $role }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
spec:
  {{- /* An upgrade must not undo what the autoscaler chose. */}}
  {{- if not $role.scaled }}
  replicas: {{ int $role.replicas }}
  {{- end }}
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      {{- include "callmem.selector" $it | nindent 6 }}
  template:
    metadata:
      {{- include "callmem.podMetadata" $it | nindent 6 }}
    spec:
      {{- include "callmem.pod" $it | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "callmem.selector" $it | nindent 14 }}
      containers:
        - {{ include "callmem.container" $it | indent 10 | trim }}
          args: [serve, --role, {{ $name }}, --listen, "0.0.0.0:7470"]
          {{- include "callmem.settings" $it | nindent 10 }}
          ports:
            - name: http
              containerPort: 7470
          {{- /* Fifteen minutes to fetch and optimise its models. */}}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if eq $name "api" }}
          {{- /* Requests keep coming until every node has heard that the pod is leaving. */}}
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          {{- end }}
      {{- include "callmem.volumes" $it | nindent 6 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "callmem.selector" $it | nindent 6 }}
{{- end }}
