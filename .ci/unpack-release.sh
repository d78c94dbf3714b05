#!/usr/bin/env bash
# Puts the released source in a folder.
#
# usage: unpack-release.sh FOLDER
set -euo pipefail

release=0509de1 # 0.1.0
if ! git cat-file -e "$release^{commit}"; then
  echo "This check needs the released commit. In a shallow clone, run \`git fetch --unshallow\`." >&2
  exit 1
fi
mkdir -p "$1"
git archive "$release" | tar -x --touch -C "$1"
