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
scripts=("$project" crates/godot/export_test)
"$cache/gdtoolkit/bin/gdformat" --check "${scripts[@]}"
"$cache/gdtoolkit/bin/gdlint" "${scripts[@]}"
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

# usage: run PROJECT ARGUMENT...
# Prints Godot's output only on a failure. Godot's status says nothing of a script that did not parse.
run() {
  if ! XDG_CONFIG_HOME=$out/home XDG_DATA_HOME=$out/home XDG_CACHE_HOME=$out/home \
    timeout 600 "$godot" --headless --no-header --path "$@" 2>"$out/log" ||
    grep -q 'SCRIPT ERROR' "$out/log"; then
    cat "$out/log" >&2
    return 1
  fi
  grep -E '^test_' "$out/log" >&2 || true
}

echo "== The editor imports the project: $("$godot" --version)"
run "$out/project" --import >/dev/null

echo "== GDScript plays to the same hash as Rust"
cargo build -q --locked --package=foreshock-{cli,ffi} --bin foreshock --example duel
"$target/debug/examples/duel" | tee "$out/expected"
run "$out/project" -s tests/duel.gd -- "$PWD/crates/ffi/examples/duel.toml" | diff "$out/expected" -

for tests in matches misuse; do
  echo "== tests/$tests.gd"
  run "$out/project" -s "tests/$tests.gd"
done

echo "== The manual's first script, run from an export"
manual() { awk -v fence="\`\`\`$1" '$0 == fence { n++; next } n == 1 && /^```/ { exit } n == 1' docs/godot.md; }
first=$out/first
mkdir -p "$first/pack" "$first/.godot"
cp -r "$out/project/addons" "$first"
cp "$out/project/.godot/extension_list.cfg" "$first/.godot"
cp crates/godot/export_test/* "$first"
manual toml >"$first/pack/pack.toml"
manual gdscript >"$first/first_hit.gd"
run "$first" --export-pack Test "$first/game.pck" >/dev/null
mkdir "$out/exported"
mv "$first/game.pck" "$first/addons" "$out/exported"
(cd "$out/exported" && run . --main-pack game.pck -s res://press_space.gd)

echo "== The demo: alone, hosted, and on foreshock serve"
foreshock=$target/debug/foreshock
"$foreshock" token --new-key "$out/key" >/dev/null
"$foreshock" serve $project/serve/courtyard.toml --key "$out/key" --listen 127.0.0.1:0 \
  --log-format json --drain 0s 2>"$out/serve.log" &
serve=$!
trap 'kill $serve 2>/dev/null || true' EXIT
until address=$(grep -om1 '127\.0\.0\.1:[0-9]*' "$out/serve.log"); do
  kill -0 $serve || { cat "$out/serve.log" && exit 1; }
  sleep 0.2
done
"$foreshock" token --key "$out/key" --server "$address" >"$out/token"
run "$out/project" -s tests/game.gd -- "$out/token"
