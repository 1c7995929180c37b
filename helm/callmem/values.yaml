# docs/deployment.md is the manual.

image:
  # Built from deploy/Dockerfile, and pushed to a registry of yours.
  repository: callmem
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of yours, whose every key becomes a variable of every role. It must have CALLMEM_MASTER_KEY,
# CALLMEM_ADMIN_KEY, CALLMEM_STORE_URL and CALLMEM_INDEX_URL, and may have any other setting and the AWS_ variables.
existingSecret: callmem

bus:
  # Required: nats://host:4222, tls://host:4222 or kafka://host:9092. Further host:port pairs follow commas.
  url: ""
  # Begins the name of every stream, topic and consumer.
  prefix: callmem

blobs:
  # Required: s3://bucket/prefix.
  url: ""

# A settings file, as TOML. Anyone who can read a pod can read it, so secrets belong in a Secret.
config: ""

models:
  # A ReadWriteMany claim, so that models are fetched and optimised once and not by each new pod.
  existingClaim: ""

# An account of yours, such as one that is allowed to use the bucket. Its Kubernetes token is not mounted.
serviceAccountName: ""

# What holds for each role and job unless it says otherwise. Maps are merged, and lists replaced.
defaults:
  replicas: 1
  # A role is scaled if this is above `replicas`: on its lag with KEDA, and otherwise on its use of the CPU.
  maxReplicas: 1
  # With KEDA, the waiting messages that call for one pod.
  lagPerPod: 50
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    # Inference uses a thread for each core of the limit.
    limits: {cpu: "1", memory: 1Gi}
  # Variables, by name.
  env: {}
  # Further Secrets whose keys become variables.
  secrets: []
  # The time to finish the work in hand. What is cut off is done again by another pod.
  terminationGracePeriodSeconds: 60
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podLabels: {}
  podAnnotations: {}
  # For certificates, packs and prompts.
  volumes: []
  volumeMounts: []

roles:
  api:
    replicas: 2
    maxReplicas: 8
    resources:
      requests: {cpu: "1", memory: 1Gi}
      limits: {cpu: "2", memory: 2Gi}
  ingest: {}
  transcriber:
    maxReplicas: 16
    # A message is about five minutes of sound.
    lagPerPod: 8
    terminationGracePeriodSeconds: 180
    resources:
      requests: {cpu: "2", memory: 1536Mi}
      limits: {cpu: "2", memory: 3Gi}
  extractor-cpu:
    maxReplicas: 16
    resources:
      requests: {cpu: "2", memory: 768Mi}
      limits: {cpu: "2", memory: 2Gi}
  residue-llm: {}
  frontier-fallback: {}
  writer:
    maxReplicas: 8
    lagPerPod: 200
    resources:
      requests: {cpu: 250m}
  indexer:
    maxReplicas: 8
    resources:
      requests: {cpu: "1", memory: 512Mi}
  summarizer: {}
  deleter: {}
  notifier: {}

# Runs `callmem migrate` before each install and upgrade, so that a failure leaves the old pods as they are.
migration:
  enabled: true

# Sends the recordings and transcripts on a volume to the API. Running it again skips what is already stored.
backfill:
  enabled: false
  # The claim that holds them. It is mounted read-only, as the working folder.
  existingClaim: ""
  # A Secret of yours with CALLMEM_API_KEY: a key with the scopes ingest and read. It decides the tenant.
  existingSecret: ""
  # What follows `callmem ingest`, such as [--manifest, calls.csv].
  args: [.]

autoscaling:
  # Off, each role has its `replicas`.
  enabled: true
  # Without KEDA, and always for the API: the share of its CPU request that a pod should use.
  cpuPercent: 75
  keda:
    enabled: false
    nats:
      # host:port of the NATS server's monitoring endpoint.
      monitoringEndpoint: ""
      account: $G
    kafka:
      # A TriggerAuthentication of yours, if the brokers need TLS or SASL.
      authenticationRef: ""

service:
  type: ClusterIP
  port: 7470
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # A TLS Secret of yours.
  tlsSecret: ""
  annotations: {}

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

networkPolicy:
  enabled: true
  # The peers that may reach the API, besides the pods of this namespace.
  apiFrom: []
  # The peers that may reach every role, for its metrics.
  metricsFrom: []
  # Egress rules. With any, all other traffic out is refused, but for DNS and the API.
  egress: []
