#!/usr/bin/env bash
# Runs these tests on the program $1; the other arguments go to pytest. What Python lacks goes into a virtual
# environment beside the program. If that cannot be had, the tests report a skip (77), or with
# MILLRACE_TEST_ALL=1 they fail.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
export MILLRACE=$1
has_modules() { "$1" -c 'import h5py, jsonschema, numpy, PIL, pytest, yaml' 2>/dev/null; }

python=python3
if ! has_modules "$python"; then
  environment=$(dirname "$1")/python
  python=$environment/bin/python
  if ! has_modules "$python"; then
    source "$here/../../scripts/packages.sh"
    { install_packages python3-venv && python3 -m venv "$environment" &&
      "$python" -m pip install --quiet h5py jsonschema numpy pillow pytest pyyaml; } || exit $((${MILLRACE_TEST_ALL:-0} ? 1 : 77))
  fi
fi
cd "$here"
PATH=$(dirname "$(command -v "$python")"):$PATH exec "$python" -m pytest -q -p no:cacheprovider "${@:2}"
