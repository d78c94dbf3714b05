#!/usr/bin/env bash
# Runs a command against a real `foreshock serve` on loopback. In its arguments, ADDRESS stands for the
# server's address and KEY for its key file.
# usage: with-server.sh FORESHOCK COMMAND...
set -euo pipefail
foreshock=$1
shift
scratch=$(mktemp -d)
server=
trap '[[ -z $server ]] || kill -KILL "$server"; rm -rf "$scratch"' EXIT

"$foreshock" token --new-key "$scratch/key" 2>/dev/null
exec 3< <(exec "$foreshock" serve "$(dirname "$0")/../crates/ffi/tests/served.toml" --key "$scratch/key" --listen 127.0.0.1:0 2>&1)
server=$!
read -r -t 60 line <&3
[[ $line =~ address=([0-9.:]+) ]] || { echo "The server did not start: $line" >&2 && exit 1; }
set -- "${@/#ADDRESS/${BASH_REMATCH[1]}}"
"${@/#KEY/$scratch/key}"
