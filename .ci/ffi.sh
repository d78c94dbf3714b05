#!/usr/bin/env bash
# Checks the C interface and the C# wrapper: both must play the same match to the same hash as Rust.
set -euo pipefail

if ! command -v valgrind >/dev/null || ! command -v c++ >/dev/null; then
  .ci/apt.sh valgrind g++
fi
if ! command -v dotnet >/dev/null; then
  sdk=${XDG_CACHE_HOME:-$HOME/.cache}/foreshock/dotnet
  [[ -x $sdk/lib/dotnet/dotnet ]] || micromamba create -y -q -p "$sdk" -c conda-forge 'dotnet-sdk>=9'
  PATH=$sdk/lib/dotnet:$PATH
fi
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# `--workspace` keeps the features of `cargo test --workspace`, and so reuses its build.
cargo build -q --locked --workspace --lib --example duel
built=$(realpath "${CARGO_TARGET_DIR:-target}")/debug
out=$built/ffi-check
mkdir -p "$out"
export LD_LIBRARY_PATH=$built
cd crates/ffi

# usage: run_c SOURCE ARGUMENT
run_c() {
  # A fused multiply-add in a hook would round differently from Rust's and C#'s.
  cc -std=c99 -g -Wall -Wextra -Wpedantic -Werror -ffp-contract=off -Iinclude "$1" \
    -L"$built" -lforeshock_ffi -o "$out/program"
  valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all --show-leak-kinds=all \
    "$out/program" "$2"
}
run_csharp() { dotnet "$out/csharp/Tests.dll" "$1"; }

echo "== Rust"
"$built/examples/duel" | tee "$out/expected"

echo "== C, under valgrind"
run_c examples/duel.c examples/duel.toml | diff "$out/expected" -
run_c tests/misuse.c tests/every_call.toml

echo "== C#"
dotnet build tests/csharp -v quiet --disable-build-servers --artifacts-path "$out" -o "$out/csharp"
run_csharp layout | c++ -std=c++17 -Wall -Werror -fsyntax-only -Iinclude -x c++ -
run_csharp duel | diff "$out/expected" -
run_csharp test
