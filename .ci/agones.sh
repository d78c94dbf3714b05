#!/bin/bash
# Lints and tests `serve --agones` against a server generated from the SDK's .proto files.
set -euo pipefail

if ! command -v protoc >/dev/null || [ ! -e /usr/include/google/protobuf/descriptor.proto ]; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo apt-get install -qq -y --no-install-recommends protobuf-compiler libprotobuf-dev
fi

# The SDK changes the features of shared dependencies, so no other build can be reused. To pay for
# that once, this one is unoptimised and has clippy as its compiler.
RUSTC_WORKSPACE_WRAPPER=clippy-driver CLIPPY_ARGS=-Dwarnings cargo test --locked --profile agones \
    --config 'profile.agones.inherits="dev"' --config profile.agones.opt-level=0 \
    --config profile.agones.debug=false --config profile.agones.incremental=false \
    -p foreshock-cli --features agones --test serve agones::
