#!/usr/bin/env bash
# Drives `foreshock lsp` from a real editor: Neovim, headless, on a new pack.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
# Debian's Neovim is too old to run a script.
if ! command -v nvim >/dev/null; then
  [[ -x $target/nvim/bin/nvim ]] || micromamba create -y -q -p "$target/nvim" -c conda-forge 'nvim>=0.11'
  PATH=$target/nvim/bin:$PATH
fi
if [[ -z ${FORESHOCK:-} ]]; then
  cargo build -q --locked
  FORESHOCK=$target/debug/foreshock
fi
export FORESHOCK

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PACK="$scratch/mon jeu é"
"$FORESHOCK" new "$PACK" >/dev/null
XDG_STATE_HOME=$scratch XDG_CACHE_HOME=$scratch \
  timeout 120 nvim --headless --clean -n -l crates/cli/tests/lsp/neovim.lua
