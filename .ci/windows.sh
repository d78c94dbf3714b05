#!/usr/bin/env bash
# Builds for Windows, and checks under Wine: the pinned hash, the tests of the library, the transport and
# the command, the C interface, and play in both directions with this machine's build.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
  .ci/apt.sh wine wine64 gcc-mingw-w64-x86-64-win32
fi
target=x86_64-pc-windows-gnu
cc=(x86_64-w64-mingw32-gcc -Wall -Wextra -Werror)
built=$(realpath -m "${CARGO_TARGET_DIR:-target}")/$target/debug
scratch=$(mktemp -d)
export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
trap 'wineserver -k || true; rm -rf "$scratch"' EXIT

if [[ -z ${FORESHOCK:-} ]]; then
  cargo build -q --locked
  FORESHOCK=$built/../../debug/foreshock
fi
options=(--locked --target "$target" --package=foreshock{,-cli,-ffi,-portable,-udp}
  --config "target.$target.rustflags = ['--sysroot', '$(.ci/sysroot.sh $target)']"
  --config "target.$target.runner = 'wine'")
# Naming an example keeps the tests' features, so that the next build is only of the tests themselves.
cargo build -q "${options[@]}" --lib --bins --example duel

wineboot --init 2>/dev/null
shim=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[[ -f $shim ]] || "${cc[@]}" -shared .ci/windows/process_prng.c -o "$shim"

echo "== The pinned hash"
wine "$built/foreshock-portable.exe"

echo "== Tests"
cargo test -q --no-fail-fast "${options[@]}" --tests

echo "== C"
"${cc[@]}" -ffp-contract=off -Icrates/ffi/include crates/ffi/examples/duel.c "$built/foreshock_ffi.dll" -o "$built/duel-c.exe"
wine "$built/examples/duel.exe" >"$scratch/expected"
wine "$built/duel-c.exe" crates/ffi/examples/duel.toml | diff --strip-trailing-cr "$scratch/expected" -

echo "== A Windows client on a Linux server"
.ci/with-server.sh "$FORESHOCK" wine "$built/foreshock.exe" bots --connect ADDRESS --key KEY --count 1 --duration 2s --json |
  grep '"confirmed": [1-9]'

echo "== A Linux client on a Windows server, whose console is then closed"
"${cc[@]}" .ci/windows/close_console.c -o "$built/close_console.exe"
cp crates/ffi/tests/served.toml "$scratch"
cd "$scratch"
"$FORESHOCK" token --new-key key 2>/dev/null
exec 3< <(exec wine "$built/close_console.exe" "foreshock serve served.toml --key key --listen 127.0.0.1:0 --drain 5min --record match.rec")
server=$!
read -r -t 60 line <&3
[[ $line =~ address=([0-9.:]+) ]] || { echo "The server did not start: $line" >&2 && exit 1; }
# The bot fails, since it is sent away.
{ "$FORESHOCK" bots --connect "${BASH_REMATCH[1]}" --key key --count 1 --duration 1min 2>&1 || true; } | grep 'shutting down'
timeout 30 cat <&3
wait $server
"$FORESHOCK" replay match.rec
