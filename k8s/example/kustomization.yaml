# Copy this, and put in your own namespace, image and addresses.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: callmem
resources: [../base]

images:
  - {name: callmem, newName: registry.example.com/callmem}

patches:
  - target: {kind: Deployment|Job}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - name: callmem
                env:
                  - {name: CALLMEM_BUS_URL, value: "nats://nats.messaging:4222"}
                  - {name: CALLMEM_BLOBS_URL, value: "s3://example-calls/callmem"}
