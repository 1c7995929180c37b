{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- if and (or $.Values.ingress.enabled (ne $.Values.service.type "ClusterIP")) (not .apiFrom) }}
{{- fail "nothing outside the namespace could reach the API: name your ingress controller or clients in networkPolicy.apiFrom" }}
{{- end }}
{{- if and $.Values.serviceMonitor.enabled (not .metricsFrom) }}
{{- fail "Prometheus could not reach the pods: name it in networkPolicy.metricsFrom" }}
{{- end }}
{{- $all := dict "root" $ }}
{{- $api := dict "root" $ "component" "api" -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "callmem.metadata" $all | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "callmem.selector" $all | nindent 6 }}
  policyTypes: [Ingress{{ if .egress }}, Egress{{ end }}]
  {{- with .metricsFrom }}
  ingress:
    - ports: [{port: 7470}]
      from:
        {{- toYaml . | nindent 8 }}
  {{- end }}
  {{- with .egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 7470}]
      to:
        - podSelector:
            matchLabels:
              {{- include "callmem.selector" $api | nindent 14 }}
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "callmem.metadata" $api | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "callmem.selector" $api | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7470}]
      from:
        {{- prepend .apiFrom (dict "podSelector" dict) | toYaml | nindent 8 }}
{{- end }}
{{- end }}
