#!/usr/bin/env bash
# Installs what is missing, builds Millrace and its tests, and runs them. The arguments go to ctest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
"$root/scripts/build.sh" --tests
jobs=$(($(nproc) < 4 ? $(nproc) : 4))
OMP_NUM_THREADS=1 exec ctest --test-dir "$root/build" --output-on-failure --parallel "$jobs" "$@"
