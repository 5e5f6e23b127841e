#!/usr/bin/env bash
# Compiles the CUDA sources with the oldest CUDA that the manual promises, and the newest GCC that it takes, from conda-forge.
# Needs micromamba, and the libraries that build.sh installs. CUDAARCHS picks the card: 90 by default, 70 is the oldest.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=${1:-$root/build-oldest-cuda}

# conda's nvcc asks for an older GCC than nvcc itself does, so each has an environment of its own.
create() { [[ -d $work/$1 ]] || micromamba create --yes --quiet --prefix "$work/$1" --channel conda-forge "${@:2}"; }
create cuda cuda-version=12.4 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static cuda-nvtx-dev libcublas-dev
create gcc gxx=13

# The -I keeps out the headers of another CUDA that /usr/local/include may link to.
toolkit=$work/cuda/targets/$(uname -m)-linux
cmake -S "$root" -B "$work/build" -G Ninja -DMILLRACE_CUDA=ON -DMILLRACE_VTK=OFF -DMILLRACE_MPI=OFF -DMILLRACE_WERROR=OFF \
  -DCUDAToolkit_ROOT="$work/cuda" -DCMAKE_CUDA_COMPILER="$work/cuda/bin/nvcc" -DCMAKE_CUDA_HOST_COMPILER="$work/gcc/bin/g++" \
  -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-90}" -DCMAKE_CUDA_FLAGS="-I$toolkit/include -L$toolkit/lib"
cmake --build "$work/build" --parallel "$(nproc)" --target millrace_step millrace_linear millrace_runtime
