#!/usr/bin/env bash
# clang-format and clang-tidy on all C++ and CUDA, ruff on all Python, and mypy on the scripts.
# It needs the build that scripts/test.sh leaves.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

install_packages clang-format-19 clang-tidy-19 python3-venv
tools=build/lint
if [[ ! -x $tools/bin/mypy ]]; then
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet 'ruff==0.17.8' 'mypy==2.5.0'
fi

git ls-files -z '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror
"$tools/bin/ruff" check .
"$tools/bin/ruff" format --check .
"$tools/bin/mypy"
python3 scripts/tidy.py build
