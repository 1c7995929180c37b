# What k8s/generate gives the chart. An overlay replaces these addresses; see example/.
bus:
  url: nats://nats:4222
blobs:
  url: s3://callmem
