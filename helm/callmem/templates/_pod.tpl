{{/* What every pod has. These take `root`, `component` and `role`, which is the component's values. */}}
{{- define "callmem.podMetadata" -}}
labels:
  {{- merge (include "callmem.selector" . | fromYaml) .role.podLabels | toYaml | nindent 2 }}
{{- $annotations := deepCopy .role.podAnnotations }}
{{- with .root.Values.config }}
{{- /* On the pod and not in a ConfigMap: a change rolls the pods, and the migration has it before anything exists. */}}
{{- $_ := set $annotations "callmem/config" . }}
{{- end }}
{{- with $annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "callmem.pod" -}}
{{- $values := .root.Values -}}
automountServiceAccountToken: false
{{- /* A Service called callmem-api would set CALLMEM_API_PORT and the like, which look like settings. */}}
enableServiceLinks: false
terminationGracePeriodSeconds: {{ int .role.terminationGracePeriodSeconds }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with $values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field := list "nodeSelector" "tolerations" "affinity" }}
{{- with get $.role $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "callmem.container" -}}
{{- $image := .root.Values.image -}}
name: callmem
image: {{ printf "%s:%s" $image.repository ($image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .role.resources | nindent 2 }}
{{- end }}

{{/* The settings and mounts of a container that opens the stores. */}}
{{- define "callmem.settings" -}}
{{- $values := .root.Values -}}
envFrom:
  {{- range prepend .role.secrets $values.existingSecret }}
  - secretRef:
      name: {{ quote . }}
  {{- end }}
env:
  {{- /* Named one by one, so that a pod does not start without them and fall back on stores of its own. */}}
  {{- $needed := list "CALLMEM_MASTER_KEY" "CALLMEM_STORE_URL" "CALLMEM_INDEX_URL" }}
  {{- /* Given no key, the API would make one and write it to its log. */}}
  {{- range concat $needed (ternary (list "CALLMEM_ADMIN_KEY") list (eq .component "api")) }}
  - name: {{ . }}
    valueFrom:
      secretKeyRef:
        name: {{ quote $values.existingSecret }}
        key: {{ . }}
  {{- end }}
  {{- if not (hasKey .role.env "CALLMEM_MODELS_THREADS") }}
  - name: CALLMEM_MODELS_THREADS
    valueFrom:
      resourceFieldRef:
        {{- /* With no limit, Kubernetes would give the whole node's cores. */}}
        resource: {{ if dig "limits" "cpu" "" .role.resources }}limits.cpu{{ else }}requests.cpu{{ end }}
  {{- end }}
  {{- $env := dict "CALLMEM_BUS_PREFIX" $values.bus.prefix "CALLMEM_MODELS_CACHE" "/var/cache/callmem" }}
  {{- $_ := set $env "CALLMEM_BUS_URL" (required "set bus.url to your NATS or Kafka" $values.bus.url) }}
  {{- $_ := set $env "CALLMEM_BLOBS_URL" (required "set blobs.url to s3://bucket/prefix" $values.blobs.url) }}
  {{- $_ := set $env "CALLMEM_TELEMETRY_LOG_FORMAT" "json" }}
  {{- if $values.config }}
  {{- $_ := set $env "CALLMEM_CONFIG" "/etc/callmem/callmem.toml" }}
  {{- end }}
  {{- range $name, $value := mergeOverwrite $env .role.env }}
  - name: {{ $name }}
    {{- /* As JSON, a large number is not written as 1e+06. */}}
    value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}
  {{- end }}
volumeMounts:
  - name: tmp
    mountPath: /tmp
  - name: models
    mountPath: /var/cache/callmem
  {{- if $values.config }}
  - name: config
    mountPath: /etc/callmem
    readOnly: true
  {{- end }}
  {{- with .role.volumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "callmem.volumes" -}}
volumes:
  - name: tmp
    emptyDir: {}
  - name: models
    {{- with .root.Values.models.existingClaim }}
    persistentVolumeClaim:
      claimName: {{ quote . }}
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- if .root.Values.config }}
  - name: config
    downwardAPI:
      items:
        - path: callmem.toml
          fieldRef:
            fieldPath: metadata.annotations['callmem/config']
  {{- end }}
  {{- with .role.volumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
