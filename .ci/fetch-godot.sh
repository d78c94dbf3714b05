#!/usr/bin/env bash
# Unpacks Godot 4 from Debian's unstable suite into FOLDER, and writes FOLDER/godot to start it.
# The suite's libraries stay in that folder, so the system is not changed.
set -euo pipefail
folder=$(realpath -m "${1:?usage: fetch-godot.sh FOLDER}")
[[ -x $folder/godot ]] && exit

apt=$folder/apt
mkdir -p "$apt"/{lists/partial,cache/archives/partial,sources} "$folder/root"
: >"$apt/status"
# shellcheck disable=SC2016 # The format is apt's, not the shell's.
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$')
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" \
  >"$apt/sources.list"
options=(
  -qq -o "Dir::Etc::sourcelist=$apt/sources.list" -o "Dir::Etc::sourceparts=$apt/sources"
  -o "Dir::State::lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache"
  -o Debug::NoLocking=true -o Acquire::Languages=none
)
apt-get "${options[@]}" update --error-on=any
apt-get "${options[@]}" install --yes --download-only --no-install-recommends godot
for package in "$apt"/cache/archives/*.deb; do
  dpkg -x "$package" "$folder/root"
done
rm -r "$apt"

libraries=$folder/root/usr/lib/$(uname -m)-linux-gnu
loader=("$libraries"/ld-linux-*.so.*)
cat >"$folder/godot" <<SCRIPT
#!/bin/sh
exec "${loader[0]}" --library-path "$libraries:$libraries/pulseaudio" "$folder/root/usr/bin/godot" "\$@"
SCRIPT
chmod +x "$folder/godot"
