{{- if .Values.migration.enabled }}
{{- $role := .Values.defaults }}
{{- $it := dict "root" . "component" "migration" "role" $role }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      {{- include "callmem.podMetadata" $it | nindent 6 }}
    spec:
      {{- include "callmem.pod" $it | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{ include "callmem.container" $it | indent 10 | trim }}
          args: [migrate]
          {{- include "callmem.settings" $it | nindent 10 }}
      {{- include "callmem.volumes" $it | nindent 6 }}
{{- end }}
