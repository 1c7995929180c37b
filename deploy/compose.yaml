# The cluster on one machine. `deploy/secrets` writes the .env that it needs; docs/deployment.md is the manual.
name: callmem

x-environment: &environment
  CALLMEM_MASTER_KEY: ${CALLMEM_MASTER_KEY:?run deploy/secrets}
  CALLMEM_STORE_URL: &database postgres://callmem:${DATABASE_PASSWORD:?run deploy/secrets}@postgres/callmem
  CALLMEM_INDEX_URL: *database
  CALLMEM_STORE_CONNECTIONS: 4
  CALLMEM_BUS_URL: nats://nats:4222
  CALLMEM_BUS_USERNAME: callmem
  CALLMEM_BUS_PASSWORD: &bus-password ${BUS_PASSWORD:?run deploy/secrets}
  CALLMEM_BLOBS_URL: s3://callmem
  AWS_ENDPOINT: http://s3:8333
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: callmem
  AWS_SECRET_ACCESS_KEY: &s3-secret ${S3_SECRET:?run deploy/secrets}

x-callmem: &callmem
  image: callmem
  pull_policy: never
  environment: *environment
  # Further settings, such as an LLM's.
  env_file: [{path: callmem.env, required: false}]
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]
  volumes: [models:/var/cache/callmem]

x-role: &role
  <<: *callmem
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    migrate: {condition: service_completed_successfully}
  healthcheck:
    # The image has no HTTP client.
    test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/7470 && printf "GET /readyz HTTP/1.0\r\n\r\n" >&3 && grep -q " 200 OK" <&3']
    interval: 10s
    start_period: 15m

services:
  api:
    <<: *role
    command: serve --role api --listen 0.0.0.0:7470
    environment:
      <<: *environment
      CALLMEM_ADMIN_KEY: ${CALLMEM_ADMIN_KEY:?run deploy/secrets}
    ports: [127.0.0.1:7470:7470]
  ingest: {<<: *role, command: "serve --role ingest --listen 0.0.0.0:7470"}
  transcriber: {<<: *role, command: "serve --role transcriber --listen 0.0.0.0:7470"}
  extractor-cpu: {<<: *role, command: "serve --role extractor-cpu --listen 0.0.0.0:7470"}
  residue-llm: {<<: *role, command: "serve --role residue-llm --listen 0.0.0.0:7470"}
  frontier-fallback: {<<: *role, command: "serve --role frontier-fallback --listen 0.0.0.0:7470"}
  writer: {<<: *role, command: "serve --role writer --listen 0.0.0.0:7470"}
  indexer: {<<: *role, command: "serve --role indexer --listen 0.0.0.0:7470"}
  summarizer: {<<: *role, command: "serve --role summarizer --listen 0.0.0.0:7470"}
  deleter: {<<: *role, command: "serve --role deleter --listen 0.0.0.0:7470"}
  notifier: {<<: *role, command: "serve --role notifier --listen 0.0.0.0:7470"}

  migrate:
    <<: *callmem
    # It runs first, so it is the one to build the image.
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: migrate
    depends_on:
      postgres: {condition: service_healthy}
      nats: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: -c max_connections=300
    environment:
      POSTGRES_PASSWORD: ${SUPERUSER_PASSWORD:?run deploy/secrets}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?run deploy/secrets}
    volumes:
      - postgres:/var/lib/postgresql
      - ./database.sql:/docker-entrypoint-initdb.d/callmem.sql:ro
    # Over TCP, which it does not listen on until that script has run.
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1], interval: 2s, retries: 60}

  nats:
    image: nats:2.11-alpine
    restart: unless-stopped
    command: [--jetstream, --store_dir, /data, --http_port, "8222", --user, callmem, --pass, *bus-password]
    volumes: [nats:/data]
    healthcheck: {test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"], interval: 2s, retries: 60}

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Its filer and volumes take no password, so they stay on its own loopback.
    command: server -ip 127.0.0.1 -ip.bind 127.0.0.1 -s3 -s3.ip.bind 0.0.0.0 -master.telemetry=false
    environment: &s3-user
      AWS_ACCESS_KEY_ID: callmem
      AWS_SECRET_ACCESS_KEY: *s3-secret
    volumes: [s3:/data]

  bucket:
    image: curlimages/curl:8.16.0
    environment: *s3-user
    # Making the bucket fails if it is there; writing to it is what must work.
    entrypoint: [sh, -c]
    command:
      - |
        put() {
          curl --silent --show-error --fail --aws-sigv4 aws:amz:us-east-1:s3 --request PUT --data "" \
            --user "$$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY" --header "x-amz-content-sha256: UNSIGNED-PAYLOAD" \
            "http://s3:8333/$$1"
        }
        for _ in $$(seq 120); do put callmem; put callmem/ready && exit; sleep 1; done
        exit 1
    depends_on: [s3]

volumes: {models: {}, nats: {}, postgres: {}, s3: {}}
