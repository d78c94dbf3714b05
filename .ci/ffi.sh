#!/usr/bin/env bash
# Checks the C interface, and the C# wrapper on .NET and on Mono: all must play the same match to the same hash as Rust.
# So must the released C and C# programs.
set -euo pipefail
shopt -s extglob

if ! command -v valgrind >/dev/null || ! command -v c++ >/dev/null; then
  .ci/apt.sh valgrind g++
fi
if ! command -v dotnet >/dev/null; then
  sdk=${XDG_CACHE_HOME:-$HOME/.cache}/foreshock/dotnet
  [[ -x $sdk/lib/dotnet/dotnet ]] || micromamba create -y -q -p "$sdk" -c conda-forge 'dotnet-sdk>=9'
  PATH=$sdk/lib/dotnet:$PATH
fi
mono=${XDG_CACHE_HOME:-$HOME/.cache}/foreshock/mono
[[ -x $mono/bin/csc ]] || micromamba create -y -q -p "$mono" -c conda-forge 'mono=6.12'
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false

# .ci/run sets FORESHOCK once it has built the whole workspace, and `--workspace` reuses that build.
packages=(--package=foreshock-{cli,ffi})
[[ -z ${FORESHOCK:-} ]] || packages=(--workspace)
cargo build -q --locked "${packages[@]}" --lib --bins --example duel
built=$(realpath "${CARGO_TARGET_DIR:-target}")/debug
out=$built/ffi-check
mkdir -p "$out"
export LD_LIBRARY_PATH=$built
with_server=("$PWD/.ci/with-server.sh" "$built/foreshock")
released=$out/released
rm -rf "$released"
.ci/unpack-release.sh "$released"
cd crates/ffi

# usage: run_c SOURCE ARGUMENT [HEADER_FOLDER]
run_c() {
  # A fused multiply-add in a hook would round differently from Rust's and C#'s.
  cc -std=c99 -g -Wall -Wextra -Wpedantic -Werror -ffp-contract=off -I"${3:-include}" "$1" \
    -L"$built" -lforeshock_ffi -o "$out/program"
  valgrind -q --error-exitcode=1 --leak-check=full --errors-for-leak-kinds=all --show-leak-kinds=all \
    "$out/program" "$2"
}
run_csharp() { dotnet "$out/csharp/Tests.dll" "$1"; }
# usage: check_csharp COMMAND...
check_csharp() {
  "$@" duel | diff "$out/expected" -
  "$@" test
  "${with_server[@]}" "$@" join ADDRESS KEY
}

echo "== Rust"
"$built/examples/duel" | tee "$out/expected"

echo "== C, under valgrind"
run_c examples/duel.c examples/duel.toml | diff "$out/expected" -
run_c tests/misuse.c tests/every_call.toml

echo "== C# on .NET"
dotnet build tests/csharp -v quiet --disable-build-servers --artifacts-path "$out" -o "$out/csharp"
# As in Godot's editor, the library is neither beside the program nor on the system's path.
dotnet=(env -u LD_LIBRARY_PATH FORESHOCK_LIBRARY="$built" dotnet "$out/csharp/Tests.dll")
"${dotnet[@]}" layout | c++ -std=c++17 -Wall -Werror -fsyntax-only -Iinclude -x c++ -
check_csharp "${dotnet[@]}"

echo "== The manual's first C# program"
first=$out/first-hit
rm -rf "$first"
dotnet new console -o "$first" --no-update-check >/dev/null
cp unity/Runtime/*.cs "$first"
awk '$0 == "```csharp" { n++; next } n == 1 && /^```/ { exit } n == 1' ../../docs/c-and-csharp.md >"$first/Program.cs"
env -u LD_LIBRARY_PATH dotnet run --project "$first" --disable-build-servers \
  -p:AllowUnsafeBlocks=true -p:Nullable=disable -- "$built" | grep -E '^[0-9]+ damage$'

echo "== C# on Mono"
PATH=$PATH:$mono/bin
mkdir -p "$out/mono"
csc=("$mono/bin/csc" -nologo -langversion:9 -unsafe -warnaserror @unity/Runtime/csc.rsp unity/Runtime/*.cs)
# The two left out need parts of .NET that Mono lacks, or code made at run time.
"${csc[@]}" tests/csharp/!(Layout|MisuseTests).cs -out:"$out/mono/Tests.exe"
check_csharp "$mono/bin/mono" "$out/mono/Tests.exe"

echo "== C# on Mono, with no code made at run time, as under IL2CPP"
framework=$mono/ahead-of-time
if [[ ! -d $framework ]]; then
  mkdir -p "$framework.new"
  cp -L "$mono"/lib/mono/4.5/{mscorlib,Mono.Security,System{,.Configuration,.Core,.Numerics,.Security,.Xml}}.dll "$framework.new"
  printf '%s\0' "$framework.new"/*.dll | MONO_PATH=$framework.new xargs -0 -n1 -P2 "$mono/bin/mono" --aot=full >/dev/null
  mv "$framework.new" "$framework"
fi
MONO_PATH=$framework "$mono/bin/mono" --aot=full "$out/mono/Tests.exe" >/dev/null
check_csharp env MONO_PATH="$framework" "$mono/bin/mono" --full-aot "$out/mono/Tests.exe"
rm "$out/mono/Tests.exe.so"

echo "== The Unity sample, on a stand-in for Unity"
"${csc[@]}" -define:UNITY_2021_3_OR_NEWER,UNITY_EDITOR unity/Editor/*.cs unity/Samples~/*/*.cs tests/unity/*.cs -out:"$out/mono/Sample.exe"
"$mono/bin/mono" "$out/mono/Sample.exe"

echo "== The released C interface"
old=$released/crates/ffi
run_c "$old/examples/duel.c" examples/duel.toml | diff "$out/expected" -
run_c "$old/examples/duel.c" examples/duel.toml "$old/include" | diff "$out/expected" -
# Prints the size or value of all that the released header names, as the header in a folder has it.
describe_abi() {
  awk '
    BEGIN { print "#include <stdio.h>\n#include <foreshock.h>\nint main(void) {" }
    function show(value) { printf "printf(\"%s = %%zu\\n\", (size_t)(%s));\n", value, value }
    /^ *\/\// { next }
    /^#define FS_/ && $2 != "FS_VERSION" { show($2) }
    /^typedef struct .*\{/ { type = $3; show("sizeof(" type ")"); next }
    /^\}/ { type = "" }
    type && match($0, /\(\*[a-z_]+\)|[a-z_]+(\[.*\])?;/) {
      field = substr($0, RSTART, RLENGTH); gsub(/\[.*|[(*);]/, "", field)
      if (field != "reserved") { show("offsetof(" type ", " field ")"); show("sizeof(((" type " *)0)->" field ")") }
    }
    END { print "}" }
  ' "$old/include/foreshock.h" | cc -x c -I"$1" - -o "$out/abi"
  "$out/abi"
}
describe_abi "$old/include" >"$out/released-abi"
describe_abi include | diff "$out/released-abi" -
# A released prototype that differs from today's does not compile beside it.
{
  echo '#include <foreshock.h>'
  sed -n '/^extern "C" {/,/^}/{/^extern\|^}\|^#/!p}' "$old/include/foreshock.h"
} | cc -x c -Werror -fsyntax-only -Iinclude -
if grep -oE '\bfs_[a-z_]+\(' "$old/include/foreshock.h" | tr -d '(' |
  grep -vxFf <(nm -D --defined-only --just-symbols "$built/libforeshock_ffi.so"); then
  echo "The library no longer has the functions above." >&2
  exit 1
fi

echo "== The released C# program, with today's wrapper"
rm -r "$old/unity"
cp -r unity "$old"
dotnet build "$old/tests/csharp" -v quiet --disable-build-servers -o "$out/csharp"
run_csharp duel | diff "$out/expected" -
