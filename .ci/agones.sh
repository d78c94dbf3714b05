#!/usr/bin/env bash
# Lints and tests `serve --agones` against a server generated from the SDK's .proto files.
set -euo pipefail

if ! command -v protoc >/dev/null || [[ ! -e /usr/include/google/protobuf/descriptor.proto ]]; then
  root=$( ((EUID == 0)) || echo sudo)
  $root apt-get update -qq
  $root apt-get install -y -qq --no-install-recommends protobuf-compiler libprotobuf-dev >/dev/null
fi

# `--workspace` keeps the features of `cargo test --workspace`, and so reuses its engine. What the
# SDK adds or changes is built once: unoptimised, and with clippy as its compiler.
unoptimised=()
for package in agones axum foreshock-cli foreshock-sidecar futures-util h2 hyper hyper-util prost \
  prost-types tokio tokio-stream tokio-tungstenite tokio-util tonic tower; do
  unoptimised+=(--config "profile.dev.package.$package.opt-level=0")
done
RUSTC_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test -q --locked "${unoptimised[@]}" \
  --workspace --features foreshock-cli/agones --test serve agones::
