#!/usr/bin/env bash
# Prints the CPU time of a tick of `foreshock serve` with 256 bots, beside that of an earlier commit.
# Both play at once, so that they meet the same noise. It needs Linux, git and curl.
#
# usage: crates/bench/serve.sh [COMMIT]      by default the first release
set -euo pipefail
cd "$(dirname "$0")/../.."

commit=${1:-0509de1}
scenario=$PWD/crates/cli/tests/serve/brawl-256.toml
scratch=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$scratch"' EXIT

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
earlier=$target/commit-$(git rev-parse --short "$commit")
mkdir -p "$earlier"
git archive "$commit" | tar -x -C "$earlier"
# The empty RUSTFLAGS keeps today's .cargo/config.toml out of that build.
(cd "$earlier" && RUSTFLAGS='' cargo build --quiet --release -p foreshock-cli --target-dir target)
cargo build --quiet --release -p foreshock-cli
commands=("$earlier/target/release/foreshock" "$target/release/foreshock")

servers=()
for side in 0 1; do
  key=$scratch/$side.key address=127.0.0.1:$((7801 + side))
  "${commands[side]}" token --new-key "$key" &>/dev/null
  "${commands[side]}" serve "$scenario" --key "$key" --listen "$address" --http "$address" \
    --drain 0s --log-level error &
  servers+=($!)
  sleep 1
  "${commands[side]}" bots --key "$key" --connect "$address" --count 256 --threads 1 --duration 80s &>/dev/null &
done

# For each side: the nanoseconds of CPU and the ticks so far, and its players.
sample() {
  for side in 0 1; do
    awk '{ sum += $1 } END { printf "%.0f ", sum }' /proc/"${servers[side]}"/task/*/schedstat
    curl --silent --fail --noproxy '*' "http://127.0.0.1:$((7801 + side))/metrics" |
      awk '{ value[$1] = $2 } END { printf "%d %d ", value["foreshock_ticks_total"], value["foreshock_players"] }'
  done
}
sleep 10
before=$(sample)
sleep 60
echo "$before $(sample)" | awk -v commit="$commit" '{
  if ($9 != 256 || $12 != 256) { print "a server has lost players"; exit 1 }
  earlier = ($7 - $1) / ($8 - $2) / 1e6
  now = ($10 - $4) / ($11 - $5) / 1e6
  printf "CPU for a tick: %.2f ms, beside %.2f ms at %s: %.2f times\n", now, earlier, commit, now / earlier
}'
