#!/usr/bin/env bash
# Checks the Godot add-on and its demo in a real Godot, headless: $GODOT, or `godot` on the PATH,
# or else Debian's. It must be 4.5 or later. The status is 75 if none could be had.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/foreshock
project=crates/godot/demo
out=$target/godot-check
rm -rf "$out"
mkdir -p "$out"

echo "== Lints"
[[ -x $cache/gdtoolkit/bin/gdlint ]] || {
  python3 -m venv "$cache/gdtoolkit"
  "$cache/gdtoolkit/bin/pip" install -q 'gdtoolkit==4.5.*'
}
(cd $project && "$cache/gdtoolkit/bin/gdformat" --check . && "$cache/gdtoolkit/bin/gdlint" .)
addon=(--manifest-path crates/godot/Cargo.toml)
cargo fmt --check "${addon[@]}"
cargo clippy -q --locked "${addon[@]}" --target-dir "$target/godot" -- -D warnings
cargo build -q --locked "${addon[@]}" --target-dir "$target/godot"

godot=${GODOT:-$(command -v godot || true)}
if [[ -z $godot ]]; then
  .ci/fetch-godot.sh "$cache/godot" || {
    echo "Godot could not be fetched, so the add-on was built but NOT RUN." >&2
    exit 75
  }
  godot=$cache/godot/godot
fi

# A copy keeps Godot's caches and settings out of the working tree and the user's home.
mkdir -p "$out/project/addons/foreshock/bin" "$out/project/.godot"
tar -C $project --exclude=.godot --exclude=bin -c . | tar -C "$out/project" -x
cp "$target/godot/debug/libforeshock_godot.so" "$out/project/addons/foreshock/bin"
# Godot aborts at the end of an import during which it first finds an extension.
echo res://addons/foreshock/foreshock.gdextension >"$out/project/.godot/extension_list.cfg"

# Prints Godot's output only on a failure. Godot's status says nothing of a script that did not parse.
run() {
  if ! XDG_CONFIG_HOME=$out/home XDG_DATA_HOME=$out/home XDG_CACHE_HOME=$out/home \
    timeout 600 "$godot" --headless --no-header --path "$out/project" "$@" 2>"$out/log" ||
    grep -qE 'SCRIPT ERROR|\[panic' "$out/log"; then
    cat "$out/log" >&2
    return 1
  fi
  grep -E '^test_' "$out/log" >&2 || true
}

echo "== The editor imports the project: $("$godot" --version)"
run --import >/dev/null

echo "== GDScript plays to the same hash as Rust"
# `--workspace` keeps the features of `cargo test --workspace`, and so reuses its build.
cargo build -q --locked --workspace --bin foreshock --example duel
"$target/debug/examples/duel" | tee "$out/expected"
run -s tests/duel.gd -- "$PWD/crates/ffi/examples/duel.toml" | diff "$out/expected" -

for tests in matches misuse; do
  echo "== tests/$tests.gd"
  run -s "tests/$tests.gd"
done
