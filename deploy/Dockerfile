# syntax=docker/dockerfile:1
# From the repository's root:
#
#     docker build --file deploy/Dockerfile --tag callmem .
#     docker build --file deploy/Dockerfile --tag callmem --build-arg MODELS=baked .

# `fetched`: each container downloads its models when it starts. `baked`: they are in the image.
ARG MODELS=fetched

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --all-features && cp target/release/callmem /usr/local/bin/

FROM python:3.12-slim-bookworm AS stock-runtime
COPY --from=build /usr/local/bin/callmem /source/deploy/stock /usr/local/bin/
RUN stock runtime /opt/callmem

FROM stock-runtime AS stock-models
ARG SPEECH_MODEL=openai/whisper-base
RUN CALLMEM_SPEECH_MODEL=$SPEECH_MODEL stock models /opt/callmem/models

FROM debian:bookworm-slim AS fetched
# Debian keeps only the latest version of a package, so a pinned one would soon not be found.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates libssl3 libstdc++6 zlib1g \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner 65532 --group 65532 /var/cache/callmem /var/lib/callmem
COPY --from=build /usr/local/bin/callmem /usr/local/bin/
COPY --from=stock-runtime /opt/callmem /opt/callmem
ENV ORT_DYLIB_PATH=/opt/callmem/libonnxruntime.so \
    CALLMEM_MODELS_CACHE=/var/cache/callmem \
    CALLMEM_DATA=/var/lib/callmem

FROM fetched AS baked
ARG SPEECH_MODEL=openai/whisper-base
COPY --from=stock-models /opt/callmem/models /opt/callmem/models
ENV CALLMEM_MODELS_FOLDER=/opt/callmem/models \
    CALLMEM_SPEECH_MODEL=$SPEECH_MODEL

# hadolint ignore=DL3006
FROM $MODELS
USER 65532:65532
EXPOSE 7470
ENTRYPOINT ["/usr/local/bin/callmem"]
CMD ["serve", "--listen", "0.0.0.0:7470"]
