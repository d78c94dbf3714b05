#!/usr/bin/env bash
# Checks that programs written for the release still work with today's code. It needs the
# repository's history, and reads the pages that `cargo doc --workspace --lib` leaves.
set -euo pipefail
export LC_ALL=C CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
released=$scratch/released
.ci/unpack-release.sh "$released"

echo "== Public names and flags"
# Each line of the list has an item and then its members.
awk '{ print $1; for (i = 2; i <= NF; i++) print $1, $i }' .ci/released-names.txt | sort >"$scratch/promised"
.ci/names.sh "$CARGO_TARGET_DIR/doc" "${FORESHOCK:-$CARGO_TARGET_DIR/debug/foreshock}" >"$scratch/present"
if comm -23 "$scratch/promised" "$scratch/present" | grep .; then
  echo "The release has the names above, and today's code does not." >&2
  exit 1
fi

echo "== Rust examples"
# They go into a copy of the workspace, so that its dependencies need not be checked again.
copy=$CARGO_TARGET_DIR/released-examples
rm -rf "$copy"
mkdir "$copy"
git ls-files -z -co --exclude-standard Cargo.* README.md crates | tar -c --null -T - --ignore-failed-read | tar -x -C "$copy"
for crate in foreshock bevy ffi udp; do
  cp -r "$released/crates/$crate/examples" "$copy/crates/$crate"
done
{
  printf '#![allow(dead_code, unused_variables, missing_docs)]\nfn main() {}\n'
  sed -n '/^```rust/,/^```/{/^```/!p}' "$released/README.md"
} >"$copy/crates/foreshock/examples/readme.rs"
cargo check -q --locked --manifest-path "$copy/Cargo.toml" --workspace --examples
