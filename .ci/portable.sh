#!/usr/bin/env bash
# Checks the pinned hash of crates/portable in release builds for this machine, for wasm32 under node
# and for aarch64 under qemu. `cargo test` checks it in a debug build.
set -euo pipefail

missing=()
command -v node >/dev/null || missing+=(nodejs)
command -v qemu-aarch64 >/dev/null || missing+=(qemu-user)
command -v aarch64-linux-gnu-gcc >/dev/null || missing+=(gcc-aarch64-linux-gnu)
[[ -f /usr/aarch64-linux-gnu/lib/libc.so ]] || missing+=(libc6-dev-arm64-cross)
if ((${#missing[@]})); then
  root=$( ((EUID == 0)) || echo sudo)
  $root apt-get update -qq
  $root apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi

play() { cargo run -q --locked --release -p foreshock-portable "$@"; }

# usage: play_on TARGET RUNNER [CARGO ARGUMENT...]
play_on() {
  local target=$1 runner=$2 sysroot
  shift 2
  sysroot=$(.ci/sysroot.sh "$target")
  echo "== $target"
  # Only what does a match's arithmetic is optimised, which saves much of the build.
  play --target "$target" \
    --config 'profile.release.package."*".opt-level = 0' \
    --config 'profile.release.package.libm.opt-level = 3' \
    --config "target.$target.rustflags = ['--sysroot', '$sysroot']" \
    --config "target.$target.runner = '$runner'" "$@"
}

echo "== this machine"
play
play_on wasm32-unknown-unknown "node crates/portable/run.mjs"
play_on aarch64-unknown-linux-gnu "qemu-aarch64 -L /usr/aarch64-linux-gnu" \
  --config "target.aarch64-unknown-linux-gnu.linker = 'aarch64-linux-gnu-gcc'"
