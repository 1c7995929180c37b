# Written by k8s/generate, from the chart.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-api
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: api
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-deleter
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: deleter
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: deleter
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-extractor-cpu
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: extractor-cpu
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: extractor-cpu
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-frontier-fallback
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: frontier-fallback
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: frontier-fallback
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-indexer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: indexer
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: indexer
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-ingest
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: ingest
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-notifier
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: notifier
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: notifier
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-residue-llm
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: residue-llm
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: residue-llm
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-summarizer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: summarizer
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: summarizer
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-transcriber
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: transcriber
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: transcriber
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: callmem-writer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: writer
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-api
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: api
    app.kubernetes.io/version: "0.1.0"
spec:
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: api
  template:
    metadata:
      labels:
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: api
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "2"
              memory: 2Gi
            requests:
              cpu: "1"
              memory: 1Gi
          args: [serve, --role, api, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_ADMIN_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_ADMIN_KEY
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
          lifecycle:
            preStop:
              sleep: {seconds: 5}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-deleter
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: deleter
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: deleter
  template:
    metadata:
      labels:
        app.kubernetes.io/component: deleter
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: deleter
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, deleter, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-extractor-cpu
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: extractor-cpu
    app.kubernetes.io/version: "0.1.0"
spec:
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: extractor-cpu
  template:
    metadata:
      labels:
        app.kubernetes.io/component: extractor-cpu
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: extractor-cpu
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "2"
              memory: 2Gi
            requests:
              cpu: "2"
              memory: 768Mi
          args: [serve, --role, extractor-cpu, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-frontier-fallback
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: frontier-fallback
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: frontier-fallback
  template:
    metadata:
      labels:
        app.kubernetes.io/component: frontier-fallback
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: frontier-fallback
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, frontier-fallback, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-indexer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: indexer
    app.kubernetes.io/version: "0.1.0"
spec:
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: indexer
  template:
    metadata:
      labels:
        app.kubernetes.io/component: indexer
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: indexer
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: "1"
              memory: 512Mi
          args: [serve, --role, indexer, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-ingest
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: ingest
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: ingest
  template:
    metadata:
      labels:
        app.kubernetes.io/component: ingest
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: ingest
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, ingest, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-notifier
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: notifier
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: notifier
  template:
    metadata:
      labels:
        app.kubernetes.io/component: notifier
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: notifier
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, notifier, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-residue-llm
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: residue-llm
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: residue-llm
  template:
    metadata:
      labels:
        app.kubernetes.io/component: residue-llm
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: residue-llm
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, residue-llm, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-summarizer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: summarizer
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 1
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: summarizer
  template:
    metadata:
      labels:
        app.kubernetes.io/component: summarizer
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: summarizer
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          args: [serve, --role, summarizer, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-transcriber
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: transcriber
    app.kubernetes.io/version: "0.1.0"
spec:
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: transcriber
  template:
    metadata:
      labels:
        app.kubernetes.io/component: transcriber
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 180
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: transcriber
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "2"
              memory: 3Gi
            requests:
              cpu: "2"
              memory: 1536Mi
          args: [serve, --role, transcriber, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: callmem-writer
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: writer
    app.kubernetes.io/version: "0.1.0"
spec:
  progressDeadlineSeconds: 1200
  selector:
    matchLabels:
      app.kubernetes.io/name: callmem
      app.kubernetes.io/instance: "callmem"
      app.kubernetes.io/component: writer
  template:
    metadata:
      labels:
        app.kubernetes.io/component: writer
        app.kubernetes.io/instance: callmem
        app.kubernetes.io/name: callmem
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: callmem
              app.kubernetes.io/instance: "callmem"
              app.kubernetes.io/component: writer
      containers:
        - name: callmem
          image: "callmem:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            limits:
              cpu: "1"
              memory: 1Gi
            requests:
              cpu: 250m
              memory: 128Mi
          args: [serve, --role, writer, --listen, "0.0.0.0:7470"]
          envFrom:
            - secretRef:
                name: "callmem"
          env:
            - name: CALLMEM_MASTER_KEY
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_MASTER_KEY
            - name: CALLMEM_STORE_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_STORE_URL
            - name: CALLMEM_INDEX_URL
              valueFrom:
                secretKeyRef:
                  name: "callmem"
                  key: CALLMEM_INDEX_URL
            - name: CALLMEM_MODELS_THREADS
              valueFrom:
                resourceFieldRef:
                  resource: limits.cpu
            - name: CALLMEM_BLOBS_URL
              value: "s3://callmem"
            - name: CALLMEM_BUS_PREFIX
              value: "callmem"
            - name: CALLMEM_BUS_URL
              value: "nats://nats:4222"
            - name: CALLMEM_MODELS_CACHE
              value: "/var/cache/callmem"
            - name: CALLMEM_TELEMETRY_LOG_FORMAT
              value: "json"
          volumeMounts:
            - name: tmp
              mountPath: /tmp
            - name: models
              mountPath: /var/cache/callmem
          ports:
            - name: http
              containerPort: 7470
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
