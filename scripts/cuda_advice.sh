# shellcheck shell=bash
# Sourced after packages.sh: says how to get a CUDA toolkit for a card that lacks one.

nvcc_version() {
  local nvcc
  nvcc=$(command -v nvcc || echo "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc")
  { "$nvcc" --version 2>/dev/null || true; } | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p'
}

# The newest CUDA that the driver runs.
driver_cuda_version() { nvidia-smi | sed -n 's/.*CUDA\( UMD\)\? Version *: *\([0-9]*\.[0-9]*\).*/\2/p' | head -n 1; }

is_new_enough() { [[ -n $1 && $(printf '%s\n' 12.4 "$1" | sort -V | head -n 1) == 12.4 ]]; }

# It installs nothing, since apt's toolkits can bring driver libraries that break the running driver.
advise_on_cuda() {
  local found supported package
  found=$(nvcc_version)
  if is_new_enough "$found" || ! nvidia-smi -L >/dev/null 2>&1; then return; fi
  echo "There is a GPU, but ${found:+CUDA $found is too old, and there is }no CUDA toolkit 12.4 or later. This build is for the CPU."
  supported=$(driver_cuda_version)
  if [[ -n $supported ]] && ! is_new_enough "$supported"; then
    echo "The driver runs only CUDA $supported, so update it first."
    return
  fi
  for package in "cuda-toolkit-${supported/./-}" nvidia-cuda-toolkit; do
    is_new_enough "$(candidate_version "$package")" || continue
    echo "To use the GPU, run this, check that it replaces no driver library, and build again:"
    echo "  sudo apt-get install $package"
    return
  done
  echo "To use the GPU, install CUDA ${supported:-12.4 or later} from https://developer.nvidia.com/cuda-downloads and build again."
}
