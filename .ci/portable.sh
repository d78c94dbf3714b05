#!/usr/bin/env bash
# Checks the pinned hash of crates/portable on wasm32 under node and on aarch64 under qemu.
# `cargo test` checks it on this machine.
#
# The first is unoptimised and the second fully optimised. With --all, each of the three platforms
# runs both ways, which takes several minutes more.
set -euo pipefail

missing=()
command -v node >/dev/null || missing+=(nodejs)
command -v qemu-aarch64 >/dev/null || missing+=(qemu-user)
command -v aarch64-linux-gnu-gcc >/dev/null || missing+=(gcc-aarch64-linux-gnu)
[[ -f /usr/aarch64-linux-gnu/lib/libc.so ]] || missing+=(libc6-dev-arm64-cross)
if ((${#missing[@]})); then
  .ci/apt.sh "${missing[@]}"
fi

debug=(--config=profile.dev.package.{foreshock,libm}.opt-level=0)
# Only what does a match's arithmetic is optimised, which saves much of the build.
release=(--config=profile.dev.{debug-assertions,overflow-checks}=false
  --config=profile.dev.package.{foreshock,libm}.opt-level=3)

play() { cargo run -q --locked -p foreshock-portable "$@"; }

# usage: play_on TARGET RUNNER [CARGO ARGUMENT...]
play_on() {
  local target=$1 runner=$2 sysroot
  shift 2
  sysroot=$(.ci/sysroot.sh "$target")
  echo "== $target"
  play --target "$target" \
    --config "target.$target.rustflags = ['--sysroot', '$sysroot']" \
    --config "target.$target.runner = '$runner'" "$@"
}
wasm32() { play_on wasm32-unknown-unknown "node crates/portable/run.mjs" "$@"; }
aarch64() {
  play_on aarch64-unknown-linux-gnu "qemu-aarch64 -L /usr/aarch64-linux-gnu" \
    --config "target.aarch64-unknown-linux-gnu.linker = 'aarch64-linux-gnu-gcc'" "$@"
}

wasm32 "${debug[@]}"
aarch64 "${release[@]}"
if [[ ${1:-} == --all ]]; then
  echo "== this machine"
  play --release
  wasm32 --release
  aarch64 "${debug[@]}"
fi
