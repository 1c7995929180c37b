{{- if .Values.serviceMonitor.enabled }}
{{- $it := dict "root" . "component" "metrics" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
spec:
  clusterIP: None
  {{- /* A pod that is not ready has the most to tell. */}}
  publishNotReadyAddresses: true
  selector:
    {{- include "callmem.selector" (dict "root" .) | nindent 4 }}
  ports:
    - name: http
      port: 7470
      targetPort: http
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- merge (include "callmem.metadata" $it | fromYaml) (pick .Values.serviceMonitor "labels") | toYaml | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "callmem.selector" $it | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: role
        {{- /* The jobs' pods are behind the service too, and serve nothing. */}}
        - sourceLabels: [role]
          regex: migration|backfill
          action: drop
{{- end }}
