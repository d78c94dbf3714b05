#!/usr/bin/env bash
# Lists every public Rust name and every flag of the command, one a line.
#
# usage: names.sh RUSTDOC_FOLDER COMMAND
set -euo pipefail
shopt -s globstar
export LC_ALL=C
docs=$1 foreshock=$2

members='method|tymethod|variant|structfield|associatedconstant|associatedtype'
traits='Clone|Copy|Debug|Default|Deref|DerefMut|Display|Eq|Error|FromStr|Hash|Ord|PartialEq|PartialOrd|Send|Sync'

rust_names() {
  cd "$docs"
  for page in foreshock{,_bevy,_udp}/**/*.*.html; do
    # A private path to a public item is only a redirect.
    if grep -q 'http-equiv="refresh"' "$page"; then continue; fi
    item=${page%.html}
    echo "$item"
    # Past these headings, a page lists what belongs to other types and traits.
    sed -zE 's/ id="(deref-methods|(trait|synthetic|blanket)-implementations|implementors|foreign-impls).*//' "$page" |
      grep -o ' id="[^"]*"' | sed -nE "s,^ id=\"(($members)\.[A-Za-z0-9_.]+)[-\"].*,$item \1,p"
    sed -zE 's/ id="blanket-implementations.*//' "$page" |
      grep -o ' id="[^"]*"' | sed -nE "s,^ id=\"impl-($traits)-for-.*,$item impl.\1,p"
  done
}

flags() {
  for command in $("$foreshock" --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z-]+) .*/\1/p'); do
    echo "command/$command"
    "$foreshock" help "$command" | sed -nE "s,^ +(-[a-zA-Z]\, )?(--[a-z-]+).*,command/$command \2,p"
  done
}

{ (rust_names); flags; } | sort -u
