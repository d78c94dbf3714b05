#!/usr/bin/env bash
# Builds for Windows, and checks the pinned hash and the server under Wine.
set -euo pipefail

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
  .ci/apt.sh wine wine64 gcc-mingw-w64-x86-64-win32
fi
target=x86_64-pc-windows-gnu
cc=(x86_64-w64-mingw32-gcc -Wall -Wextra -Werror)
built=$(realpath -m "${CARGO_TARGET_DIR:-target}")/$target/debug
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
trap 'wineserver -k || true; rm -rf "$scratch"' EXIT

options=(--locked --target "$target" --package=foreshock{,-cli,-ffi,-portable,-udp}
  --config "target.$target.rustflags = ['--sysroot', '$(.ci/sysroot.sh $target)']"
  --config "target.$target.runner = 'wine'"
  --config=profile.dev.package.foreshock{,-lab}.opt-level=0)
# Naming an example keeps the tests' features, so that the next build is only of the tests themselves.
cargo build -q "${options[@]}" --lib --bins --example duel

wineboot --init 2>/dev/null
shim=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[[ -f $shim ]] || "${cc[@]}" -shared .ci/windows/process_prng.c -o "$shim"

echo "== The pinned hash"
wine "$built/foreshock-portable.exe"

echo "== Tests"
cargo test -q --no-fail-fast "${options[@]}" --test serve
