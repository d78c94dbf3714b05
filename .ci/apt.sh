#!/usr/bin/env bash
# Installs Debian packages, waiting its turn if another check is doing the same.
# usage: apt.sh PACKAGE...
set -euo pipefail
((EUID == 0)) || exec sudo "$0" "$@"

exec 9<"$0"
flock 9
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
