# Written by k8s/generate, from the chart.
---
apiVersion: batch/v1
kind: Job
metadata:
  name: callmem-migration
  labels:
    app.kubernetes.io/name: callmem
    app.kubernetes.io/instance: "callmem"
    app.kubernetes.io/component: migration
    app.kubernetes.io/version: "0.1.0"
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels:
        app.kubernetes.io/component: migration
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
      restartPolicy: Never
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
          args: [migrate]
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
      volumes:
        - name: tmp
          emptyDir: {}
        - name: models
          emptyDir: {}
