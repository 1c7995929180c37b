{{- $api := dict "root" . "component" "api" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "callmem.metadata" $api | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "callmem.selector" $api | nindent 4 }}
  ports:
    - name: http
      port: {{ int .Values.service.port }}
      targetPort: http
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "callmem.metadata" $api | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ required "set ingress.host" .host | quote }}
      http:
        paths:
          {{- /* Not /metrics or the probes, which need no key. */}}
          {{- range list "/v1" "/mcp" "/console" "/openapi.json" }}
          - path: {{ . }}
            pathType: {{ if contains "." . }}ImplementationSpecific{{ else }}Prefix{{ end }}
            backend:
              service:
                name: {{ include "callmem.name" $ }}-api
                port: {name: http}
          {{- end }}
{{- end }}
{{- end }}
