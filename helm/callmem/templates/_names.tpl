{{/* Short enough to leave room for the longest role. */}}
{{- define "callmem.name" -}}
{{- $name := ternary .Release.Name (printf "%s-callmem" .Release.Name) (contains "callmem" .Release.Name) -}}
{{- if gt (len $name) 36 -}}
{{- printf "%s-%s" ($name | trunc 27) ($name | sha256sum | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{/* These take `root` and, but for what covers the whole release, `component`. */}}
{{- define "callmem.selector" -}}
app.kubernetes.io/name: callmem
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .component }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "callmem.metadata" -}}
name: {{ list (include "callmem.name" .root) .component .suffix | compact | join "-" }}
labels:
  {{- include "callmem.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
{{- end }}

{{/* Each role's values over the defaults, by role. */}}
{{- define "callmem.roles" -}}
{{- range $name, $own := .Values.roles }}
{{- $role := mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own) }}
{{- $_ := set $role "scaled" (and $.Values.autoscaling.enabled (gt (int $role.maxReplicas) (int $role.replicas))) }}
{{ dict $name $role | toYaml }}
{{- end }}
{{- end }}
