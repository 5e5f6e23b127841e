# Sets MILLRACE_HAS_CUDA to 1 or 0, and enables the language if it is 1.
set(MILLRACE_HAS_CUDA 0)
set(oldest_cuda 12.4)  # the first with conditional graph nodes that a stream can capture into

if(MILLRACE_CUDA)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL oldest_cuda)
    set(MILLRACE_HAS_CUDA 1)
  elseif(NOT MILLRACE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "MILLRACE_CUDA is ON, but no CUDA toolkit of version ${oldest_cuda} or later was found")
  endif()
endif()

if(NOT MILLRACE_HAS_CUDA)
  message(STATUS "Millrace: building for the CPU only")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()

# The cards that are present; with none, sm_90 and PTX for older ones.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET
                  RESULT_VARIABLE failed)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  string(REPLACE "." "" cards "${cards}")
  list(REMOVE_DUPLICATES cards)
  if(failed OR NOT cards)
    set(cards 75-virtual 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "GPU architectures")
endif()

enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake before 3.25.2 does not know the flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
message(STATUS "Millrace: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
