#!/usr/bin/env bash
# Builds the packaged crates, and tries their `foreshock` command in an empty folder.
#
# With --all it also installs the command as users do, from the packages and from the last commit,
# and tries each copy. That takes a few minutes more.
set -euo pipefail

export CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
repository=$PWD
scratch=$(mktemp -d)
arena=
trap '[[ -z $arena ]] || kill "$arena"; rm -rf "$scratch"' EXIT

# usage: try COMMAND
try() {
  local foreshock=$1 address
  cd "$(mktemp -d -p "$scratch")"
  "$foreshock" sim --duration 6s --json | grep '"confirmed": [1-9]' >/dev/null
  "$foreshock" new game
  "$foreshock" check game 2>&1 | tail -n 1
  "$foreshock" test game/tests/burn.toml
  mkfifo address
  "$foreshock" play --no-open --port 0 >address &
  arena=$!
  read -r address <address
  curl -fsS --noproxy '*' "$address" | grep '<canvas' >/dev/null
  curl -fsS --noproxy '*' "${address%/}/main.js" | cmp - "$repository/crates/cli/page/main.js"
  kill "$arena"
  arena=
  cd "$repository"
}

# Cargo's own verification would build every package's dependencies anew. The packages are instead
# built together, with the features and profiles of `cargo test --workspace`, to reuse its work.
cargo package -q --locked --workspace --allow-dirty --no-verify
version=$(cargo pkgid -p foreshock | sed 's/.*[#@]//')
published=(foreshock foreshock-{bevy,cli,ffi,gltf,lab,udp})
unpacked=$scratch/unpacked
mkdir "$unpacked"
{
  printf '[workspace]\nmembers = ["foreshock-*"]\nresolver = "3"\n[patch.crates-io]\n'
  for name in "${published[@]}"; do
    tar -xf "$CARGO_TARGET_DIR/package/$name-$version.crate" -C "$unpacked" --touch
    ls "$unpacked/$name-$version"/{README.md,LICENSE-MIT,LICENSE-APACHE} >/dev/null
    if grep -P '\]\((?!https://)' "$unpacked/$name-$version/README.md" >&2; then
      echo "The links above would break on crates.io." >&2
      exit 1
    fi
    echo "$name.path = '$name-$version'"
  done
  sed -n '/^\[profile/,$p' Cargo.toml
} >"$unpacked/Cargo.toml"
cp Cargo.lock "$unpacked"
cargo build -q --manifest-path "$unpacked/Cargo.toml" --config=profile.dev.package.foreshock{,-lab}.opt-level=0 \
  --workspace --lib --bins --example headless --features foreshock-bevy/udp
try "$CARGO_TARGET_DIR/debug/foreshock"

# usage: install CARGO_ARGUMENT...
install() {
  cargo install -q --locked --debug --force --root "$scratch" "$@"
  try "$scratch/bin/foreshock"
}
if [[ ${1:-} == --all ]]; then
  install --path "$unpacked/foreshock-cli-$version"
  install --git "file://$repository" foreshock-cli
fi
