{{- /* A client of the API: it has one key, and none of the stores' secrets. */}}
{{- define "callmem.backfill" -}}
{{- $server := printf "http://%s-api:%d" (include "callmem.name" .root) (int .root.Values.service.port) -}}
backoffLimit: 6
podFailurePolicy:
  rules:
    {{- /* Wrong usage, and done with gaps. */}}
    - action: FailJob
      onExitCodes: {operator: In, values: [2, 3]}
template:
  metadata:
    {{- include "callmem.podMetadata" . | nindent 4 }}
  spec:
    {{- include "callmem.pod" . | nindent 4 }}
    restartPolicy: Never
    containers:
      - {{ include "callmem.container" . | indent 8 | trim }}
        {{- /* It prints each conversation, and no erasure could reach a pod's log. */}}
        command: [sh, -c, 'exec callmem "$@" >/dev/null', sh]
        args: {{ concat (list "ingest" "--server" $server) .role.args | toJson }}
        workingDir: /calls
        env:
          - name: CALLMEM_API_KEY
            valueFrom:
              secretKeyRef:
                name: {{ required "set backfill.existingSecret" .role.existingSecret | quote }}
                key: CALLMEM_API_KEY
        volumeMounts:
          - name: calls
            mountPath: /calls
            readOnly: true
    volumes:
      - name: calls
        persistentVolumeClaim:
          claimName: {{ required "set backfill.existingClaim" .role.existingClaim | quote }}
          readOnly: true
{{- end }}

{{- if .Values.backfill.enabled }}
{{- $role := mergeOverwrite (deepCopy .Values.defaults) (deepCopy .Values.backfill) }}
{{- $it := dict "root" . "component" "backfill" "role" $role }}
{{- $spec := include "callmem.backfill" $it }}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A job cannot be changed, so another backfill gets another name. */}}
  {{- include "callmem.metadata" (set $it "suffix" ($spec | sha256sum | trunc 8)) | nindent 2 }}
spec:
  {{- $spec | nindent 2 }}
{{- end }}
