{{- /* What each role takes from the bus. A test holds this against what the running roles subscribe to. */}}
{{- define "callmem.subjects" -}}
{{- /* KEDA fails on a consumer that is missing, as this one is until the settings name some sources. */}}
ingest: [turns.appended{{ if regexMatch `(?m)^[^#\n]*sources` .Values.config }}, v1.ingest.requested{{ end }}]
transcriber: [audio.received, piece.ready, pieces.heard, recording.wanted]
extractor-cpu: [transcript.ready, live.transcript.ready, shadow.sampled]
residue-llm: [residue.ready, live.residue.ready]
frontier-fallback: [fallback.needed, live.fallback.needed, drift.sampled]
writer: [records.ready, records.settled, verdicts.ready, live.records.ready, live.records.settled]
indexer: [memory.changed, summary.ready, live.memory.changed]
summarizer: [summary.wanted, customer.changed, facts.disputed]
deleter: [staging.spent, revision.replaced, live.staging.spent, live.revision.replaced,
  tombstone.keys, tombstone.store, tombstone.index, tombstone.blobs, tombstone.bus]
{{- end }}

{{- define "callmem.trigger" -}}
{{- $bus := .root.Values.bus }}
{{- $keda := .root.Values.autoscaling.keda }}
{{- $isPublic := hasPrefix "v1." .subject }}
{{- $consumer := printf "%s-%s" $bus.prefix (replace "." "-" .subject) }}
{{- if hasPrefix "kafka://" $bus.url -}}
type: kafka
{{- with $keda.kafka.authenticationRef }}
authenticationRef:
  name: {{ quote . }}
{{- end }}
metadata:
  bootstrapServers: {{ replace "kafka://" "" $bus.url | nospace | quote }}
  topic: {{ $bus.prefix }}.{{ if not $isPublic }}work.{{ end }}{{ .subject }}
  consumerGroup: {{ $consumer }}
  offsetResetPolicy: earliest
{{- else -}}
type: nats-jetstream
metadata:
  natsServerMonitoringEndpoint: {{ required "set autoscaling.keda.nats.monitoringEndpoint" $keda.nats.monitoringEndpoint | quote }}
  account: {{ quote $keda.nats.account }}
  stream: {{ $bus.prefix }}-{{ ternary "requests" "work" $isPublic }}
  consumer: {{ $consumer }}
{{- end }}
  lagThreshold: {{ int .role.lagPerPod | quote }}
{{- end }}

{{- $subjects := include "callmem.subjects" . | fromYaml }}
{{- range $name, $role := include "callmem.roles" . | fromYaml }}
{{- $it := dict "root" $ "component" $name "role" $role }}
{{- if and $role.scaled $.Values.autoscaling.keda.enabled (hasKey $subjects $name) }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "callmem.name" $ }}-{{ $name }}
  minReplicaCount: {{ int $role.replicas }}
  maxReplicaCount: {{ int $role.maxReplicas }}
  triggers:
    {{- range get $subjects $name }}
    - {{ include "callmem.trigger" (set $it "subject" .) | indent 6 | trim }}
    {{- end }}
{{- else if $role.scaled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "callmem.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "callmem.name" $ }}-{{ $name }}
  minReplicas: {{ int $role.replicas }}
  maxReplicas: {{ int $role.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: {{ int $.Values.autoscaling.cpuPercent }}
{{- end }}
{{- end }}
