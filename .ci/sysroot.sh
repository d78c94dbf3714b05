#!/usr/bin/env bash
# Prints a sysroot that holds Rust's standard library for TARGET: the toolchain's own if rustup can
# supply the target, and otherwise one built from conda-forge's copy of the sources, and cached.
# usage: sysroot.sh TARGET
set -euo pipefail
target=$1
toolchain=$(rustc --print sysroot)
release=$(rustc -vV | sed -n 's/^release: //p')
cache=${XDG_CACHE_HOME:-$HOME/.cache}/foreshock/std-$release
library=$cache/lib/rustlib/$target/lib

if [[ ! -d $library ]]; then
  if timeout 60 rustup target add "$target" &>/dev/null; then
    echo "$toolchain"
    exit
  fi

  echo "rustup has no $target: building its standard library" >&2
  mkdir -p "$cache"
  scratch=$(mktemp -d "$cache/build.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT

  # Cargo wants the sources inside the toolchain, so a copy of that is laid over them.
  micromamba create -y -q -p "$scratch/rust" -c conda-forge --no-deps "rust-src=$release" >&2
  cp -r "$toolchain"/{bin,lib} "$scratch/rust"
  cargo new -q --lib --vcs none "$scratch/stub"
  RUSTC=$scratch/rust/bin/rustc RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes \
    "$scratch/rust/bin/cargo" build -q --release -Zbuild-std=std,panic_abort,test --target "$target" \
    --config profile.release.opt-level=0 --manifest-path "$scratch/stub/Cargo.toml" --target-dir "$scratch/target"

  # Moved in whole, so that an interrupted build leaves nothing that looks finished.
  built=$scratch/target/$target/release/deps
  rm "$built"/*stub-*
  mkdir -p "$(dirname "$library")"
  mv "$built" "$library"
fi
echo "$cache"
