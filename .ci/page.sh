#!/usr/bin/env bash
# Lints and type-checks the page of `foreshock play`, and drives it in headless Chromium.
set -euo pipefail

if [ -z "${CHROMIUM:-}" ] && ! command -v chromium >/dev/null; then
  .ci/apt.sh chromium
fi
[ -n "${FORESHOCK:-}" ] || cargo build --quiet --package foreshock-cli

cd crates/cli
npm ci --no-audit --no-fund --loglevel error
npx prettier --check --log-level warn page tests/page eslint.config.js
npx eslint --max-warnings 0 page tests/page
npx tsc
node --test --test-reporter spec --test-concurrency 1 tests/page/*.test.js
