#!/usr/bin/env bash
# Installs what is missing, builds Millrace, and runs a case. The arguments go to `millrace run`.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if (($# == 0)); then
  echo "usage: $0 CASE.yaml [options of millrace run]" >&2
  exit 2
fi
"$root/scripts/build.sh"
exec "$root/build/millrace" run "$@"
