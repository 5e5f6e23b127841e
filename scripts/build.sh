#!/usr/bin/env bash
# Installs what is missing and builds build/millrace; with --tests, the tests too. All its output goes to stderr.
# MILLRACE_CMAKE_ARGS adds options, such as -DMILLRACE_CUDA=OFF.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/scripts/packages.sh"
exec >&2

find_nvcc() { command -v nvcc || ls "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" 2>/dev/null; }

# A card without a toolkit gets one if apt has a version that is new enough; otherwise the build is for the CPU.
install_cuda_if_useful() {
  if find_nvcc >/dev/null || ! nvidia-smi -L >/dev/null 2>&1; then return; fi
  update_package_lists
  local supported package version
  supported=$(nvidia-smi | sed -n 's/.*CUDA Version: *\([0-9]*\)\.\([0-9]*\).*/\1-\2/p')
  for package in "cuda-toolkit-$supported" nvidia-cuda-toolkit; do
    version=$(candidate_version "$package")
    if [[ -n $version ]] && dpkg --compare-versions "$version" ge 12.4 && install_packages "$package"; then return; fi
  done
  echo "There is a GPU but no CUDA toolkit 12.4 or later, so this build is for the CPU."
  echo "Install one from https://developer.nvidia.com/cuda-downloads and run this script again to use the GPU."
}

# install_if_possible OPTION WHAT_IS_LOST PACKAGE...: the build goes on without these.
install_if_possible() {
  if [[ ${MILLRACE_CMAKE_ARGS:-} == *$1=OFF* ]] || is_installed "$3"; then return; fi
  if can_install && install_packages "${@:3}"; then return; fi
  echo "Building without $2. For that, install ${*:3}."
}

packages=(g++ cmake ninja-build libhdf5-dev libyaml-cpp-dev libfmt-dev libcli11-dev nlohmann-json3-dev libeigen3-dev
  libfftw3-dev zlib1g-dev)
read -ra options <<<"${MILLRACE_CMAKE_ARGS:-}"
targets=(millrace millrace_library)
if [[ ${1:-} == --tests ]]; then
  if [[ -z $(candidate_version catch2) ]]; then update_package_lists; fi
  if [[ -n $(candidate_version libcatch2-dev) ]]; then packages+=(libcatch2-dev); else packages+=(catch2); fi
  options+=(-DMILLRACE_TESTS=ON)
  targets+=(millrace_tests)
fi
install_packages "${packages[@]}"
install_cuda_if_useful
install_if_possible MILLRACE_MPI "several ranks" libopenmpi-dev openmpi-bin
install_if_possible MILLRACE_CAIRO pictures libcairo2-dev fonts-dejavu-core
install_if_possible MILLRACE_VTK "VTK files, and OBJ and PLY meshes" libvtk9-dev  # fails rather than remove ParaView

[[ -f $root/build/CMakeCache.txt ]] || options+=(-G Ninja)
cmake -S "$root" -B "$root/build" --log-level=NOTICE "${options[@]}" >/dev/null
cmake --build "$root/build" --parallel "$(nproc)" --target "${targets[@]}"
