#!/usr/bin/env bash
# Lints and tests `serve --agones` against a server generated from the SDK's .proto files.
set -euo pipefail

if ! command -v protoc >/dev/null || [[ ! -e /usr/include/google/protobuf/descriptor.proto ]]; then
  .ci/apt.sh protobuf-compiler libprotobuf-dev
fi

# `--workspace` keeps the features of `cargo test --workspace`, and so reuses its engine. What the
# SDK adds or changes is built once, with clippy as its compiler.
RUSTC_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test -q --locked \
  --workspace --features foreshock-cli/agones --test serve agones::
