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

# Only OBJ and PLY meshes need VTK, so the build goes on without it. Debian's ParaView would be removed by it.
install_vtk_if_possible() {
  if [[ ${MILLRACE_CMAKE_ARGS:-} == *MILLRACE_VTK=OFF* ]] || is_installed libvtk9-dev; then return; fi
  if can_install && ! is_installed python3-paraview && install_packages libvtk9-dev; then return; fi
  echo "Building without VTK, so meshes must be STL. To read OBJ and PLY too, install libvtk9-dev."
}

packages=(g++ cmake ninja-build libhdf5-dev libyaml-cpp-dev libfmt-dev libcli11-dev nlohmann-json3-dev libeigen3-dev
  libfftw3-dev zlib1g-dev)
read -ra options <<<"${MILLRACE_CMAKE_ARGS:-}"
targets=(millrace)
if [[ ${1:-} == --tests ]]; then
  if [[ -z $(candidate_version catch2) ]]; then update_package_lists; fi
  if [[ -n $(candidate_version libcatch2-dev) ]]; then packages+=(libcatch2-dev); else packages+=(catch2); fi
  options+=(-DMILLRACE_TESTS=ON)
  targets+=(millrace_tests)
fi
install_packages "${packages[@]}"
install_cuda_if_useful
install_vtk_if_possible

[[ -f $root/build/CMakeCache.txt ]] || options+=(-G Ninja)
cmake -S "$root" -B "$root/build" --log-level=NOTICE "${options[@]}" >/dev/null
cmake --build "$root/build" --parallel "$(nproc)" --target "${targets[@]}"
