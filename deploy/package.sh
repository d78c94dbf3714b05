#!/usr/bin/env bash
# Builds the native libraries, and packs the C library, the Unity package and the Godot add-on into
# target/packages. Each TARGET needs its Rust target and a linker. The default is this machine's.
# usage: package.sh [--debug] [--only c|unity|godot] [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

fail() { echo "package.sh: $*" >&2 && exit 2; }

profile=release folder=release kinds=(c unity godot) targets=()
while (($#)); do
  case $1 in
    --debug) profile=dev folder=debug ;;
    --only) shift && [[ ${1:-} =~ ^(c|unity|godot)$ ]] && kinds=("$1") || fail "--only takes c, unity or godot" ;;
    -*) fail "usage: package.sh [--debug] [--only c|unity|godot] [TARGET...]" ;;
    *) targets+=("$1") ;;
  esac
  shift
done
host=$(rustc --print host-tuple)
((${#targets[@]})) || targets=("$host")

mkdir -p "${CARGO_TARGET_DIR:=target}/packages"
CARGO_TARGET_DIR=$(cd "$CARGO_TARGET_DIR" && pwd)
export CARGO_TARGET_DIR
packages=$CARGO_TARGET_DIR/packages
version=$(cargo pkgid -p foreshock | sed 's/.*[#@]//')
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# Builds one crate's library for a target, and sets `library` to its path.
# usage: build CRATE_FOLDER TARGET
build() {
  local type=cdylib name=foreshock_$1 into=$CARGO_TARGET_DIR file options
  case $2 in
    *-ios* | *-tvos* | *-visionos* | *-emscripten) type=staticlib file=lib$name.a ;;
    *-windows-*) file=$name.dll ;;
    *-darwin) file=lib$name.dylib ;;
    *) file=lib$name.so ;;
  esac
  # The add-on is a workspace of its own, with other profiles.
  [[ $1 != godot ]] || into+=/godot
  options=(--locked --manifest-path "crates/$1/Cargo.toml" --target-dir "$into" --profile "$profile")
  # Naming this machine's target would build again what an ordinary build has left.
  [[ $2 == "$host" ]] || options+=(--target "$2") into+=/$2
  cargo rustc "${options[@]}" --lib --crate-type "$type"
  library=$into/$folder/$file
}

# Packs what is staged in one folder.
# usage: archive FOLDER NAME
archive() {
  tar -czf "$stage/$2" -C "$stage" "$1"
  mv "$stage/$2" "$packages"
  echo "$packages/$2"
}

pack_c() {
  local root=$stage/foreshock-c file
  mkdir "$root"
  cp -r crates/ffi/include LICENSE-* "$root"
  for target in "${targets[@]}"; do
    build ffi "$target"
    mkdir -p "$root/lib/$target"
    # With the import library that a Windows linker wants.
    for file in "$library" "$library.lib" "${library%/*}/libforeshock_ffi.dll.a"; do
      [[ ! -f $file ]] || cp "$file" "$root/lib/$target"
    done
  done
  archive foreshock-c "foreshock-c-$version.tgz"
}

# Gives a file of the staged Unity package a .meta, whose GUID is the same in every build.
# usage: meta PATH [LINE...]
meta() {
  local guid
  guid=$(git hash-object --stdin <<<"dev.foreshock.combat/$1")
  printf '%s\n' 'fileFormatVersion: 2' "guid: ${guid:0:32}" "${@:2}" >"$stage/package/$1.meta"
}

# The lines of a plug-in's .meta for one platform.
# usage: platform NAME ENABLED [SETTING...]
platform() {
  printf '  - first:\n      %s\n    second:\n      enabled: %s\n      settings:\n' "$1" "$2"
  printf '        %s\n' "${@:3}"
}

pack_unity() {
  local root=$stage/package cpu editor player lines
  cp -r crates/ffi/unity "$root"
  for licence in LICENSE-*; do cp "$licence" "$root" && meta "$licence"; done
  mkdir "$root/Plugins"
  meta Plugins 'folderAsset: yes'
  for target in "${targets[@]}"; do
    case $target in
      x86_64-*-windows-*) cpu=x86_64 editor=Windows player='Standalone: Win64' ;;
      x86_64-*-linux-gnu) cpu=x86_64 editor=Linux player='Standalone: Linux64' ;;
      x86_64-*-darwin) cpu=x86_64 editor=OSX player='Standalone: OSXUniversal' ;;
      aarch64-*-darwin) cpu=ARM64 editor=OSX player='Standalone: OSXUniversal' ;;
      aarch64-*-android) cpu=ARM64 editor='' player='Android: Android' ;;
      aarch64-*-ios) cpu=ARM64 editor='' player='iPhone: iOS' ;;
      *) fail "Unity's name for $target is not known here: pack it with \`--only c\`, and import it by hand" ;;
    esac
    build ffi "$target"
    mkdir "$root/Plugins/$target"
    cp "$library" "$root/Plugins/$target"
    meta "Plugins/$target" 'folderAsset: yes'
    lines=("$(platform 'Any: ' 0 'CPU: AnyCPU')" "$(platform "$player" 1 "CPU: $cpu")")
    [[ -z $editor ]] || lines+=("$(platform 'Editor: Editor' 1 "CPU: $cpu" 'DefaultValueInitialized: true' "OS: $editor")")
    meta "Plugins/$target/${library##*/}" PluginImporter: '  serializedVersion: 2' '  platformData:' "${lines[@]}"
  done
  archive package "dev.foreshock.combat-$version.tgz"
}

pack_godot() {
  local root=$stage/addons/foreshock
  mkdir -p "$root/bin"
  find crates/godot/demo/addons/foreshock -mindepth 1 -maxdepth 1 ! -name bin -exec cp -r {} "$root" \;
  cp LICENSE-* "$root"
  for target in "${targets[@]}"; do
    [[ $target =~ -(linux-gnu|windows-|darwin) ]] || fail "the add-on is for Linux, Windows and macOS, and not for $target"
    build godot "$target"
    [[ ! -f $root/bin/${library##*/} ]] || fail "the add-on holds one library for each system, and $target is a second"
    cp "$library" "$root/bin"
  done
  archive addons "foreshock-godot-$version.tgz"
}

for kind in "${kinds[@]}"; do "pack_$kind"; done
