#!/usr/bin/env bash
# Runs open_runs.py under pvpython, or reports a skip (77) if that is not on the PATH.
set -euo pipefail
command -v pvpython >/dev/null || { echo "skipped: pvpython is not on the PATH"; exit 77; }
display=()
if [[ -z ${DISPLAY:-} ]] && command -v xvfb-run >/dev/null; then display=(xvfb-run -a); fi
exec "${display[@]}" pvpython "$(dirname "$0")/open_runs.py" "$1"
