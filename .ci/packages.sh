#!/usr/bin/env bash
# Installs `foreshock` as users do, from the packaged crates and from git, and tries each copy in an
# empty folder. The git copy is of the last commit.
set -euo pipefail

export CARGO_TARGET_DIR
CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
repository=$PWD
scratch=$(mktemp -d)
arena=
trap '[[ -z $arena ]] || kill "$arena"; rm -rf "$scratch"' EXIT

# usage: install NAME [CARGO ARGUMENT...]
install() {
  cargo install -q --locked --debug --root "$scratch/$1" --config build.incremental=false \
    --config profile.dev.opt-level=0 --config profile.dev.debug=false "${@:2}"
}

# usage: try NAME
try() {
  local foreshock=$scratch/$1/bin/foreshock address
  echo "== installed from $1"
  mkdir "$scratch/$1/empty"
  cd "$scratch/$1/empty"
  "$foreshock" sim --duration 2s --json | grep '"confirmed": [1-9]' >/dev/null
  "$foreshock" new game
  "$foreshock" check game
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
published=(foreshock foreshock-{bevy,cli,ffi,lab,udp})
unpacked=$scratch/unpacked
mkdir "$unpacked"
{
  printf '[workspace]\nmembers = ["foreshock-*"]\nresolver = "3"\n[patch.crates-io]\n'
  for name in "${published[@]}"; do
    tar -xf "$CARGO_TARGET_DIR/package/$name-$version.crate" -C "$unpacked" --touch
    ls "$unpacked/$name-$version"/{README.md,LICENSE-MIT,LICENSE-APACHE} >/dev/null
    echo "$name.path = '$name-$version'"
  done
  sed -n '/^\[profile/,$p' Cargo.toml
} >"$unpacked/Cargo.toml"
cp Cargo.lock "$unpacked"
unoptimised=()
for name in "${published[@]}"; do
  unoptimised+=("--config=profile.dev.package.$name."{opt-level=0,debug=false,incremental=false})
done
cargo build -q --manifest-path "$unpacked/Cargo.toml" "${unoptimised[@]}" \
  --workspace --lib --example headless --features foreshock/mesh,foreshock-bevy/udp

install packages --path "$unpacked/foreshock-cli-$version"
try packages
install git --git "file://$repository" foreshock-cli
try git
