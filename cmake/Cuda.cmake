# Sets MILLRACE_HAS_CUDA to 1 or 0, and enables the language if it is 1.
set(MILLRACE_HAS_CUDA 0)
set(oldest_cuda 12.4)  # the first with conditional graph nodes that a stream can capture into
set(oldest_card 70)    # Volta

# Sets `obstacle` to why the toolkit cannot build for these architectures, or to nothing.
function(find_cuda_obstacle compiler architectures)
  set(obstacle "" PARENT_SCOPE)
  set(host ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX})
  list(TRANSFORM host PREPEND -ccbin=)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CUDA_FLAGS} $ENV{CUDAFLAGS}")
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/trial.cu)
  file(WRITE ${trial} "__global__ void trial() {}\n")
  string(REGEX MATCHALL "[0-9]+" numbers "${architectures}")
  foreach(number IN LISTS numbers)
    execute_process(COMMAND ${compiler} ${host} ${flags} -arch=sm_${number} -c ${trial} -o ${trial}.o
                    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint ERROR_STRIP_TRAILING_WHITESPACE)
    if(number LESS oldest_card)
      set(obstacle "the GPU is sm_${number}, and Millrace needs sm_${oldest_card} or later" PARENT_SCOPE)
    elseif(failed)
      set(obstacle "CUDA ${CUDAToolkit_VERSION} cannot compile for sm_${number} here (${complaint})" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

if(NOT MILLRACE_CUDA)
  message(STATUS "Millrace: building for the CPU only")
  return()
endif()

# The cards that are present; with none, sm_90 and PTX for older ones.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET
                RESULT_VARIABLE failed)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
string(REPLACE "." "" cards "${cards}")
list(REMOVE_DUPLICATES cards)
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(cards ${CMAKE_CUDA_ARCHITECTURES})
elseif(DEFINED ENV{CUDAARCHS})
  set(cards $ENV{CUDAARCHS})
elseif(failed OR NOT cards)
  set(cards 75-virtual 90)
endif()

find_package(CUDAToolkit QUIET)
set(compiler ${CMAKE_CUDA_COMPILER} ${CUDAToolkit_NVCC_EXECUTABLE})
if(NOT CUDAToolkit_FOUND)
  set(obstacle "no CUDA toolkit was found")
elseif(CUDAToolkit_VERSION VERSION_LESS oldest_cuda)
  set(obstacle "CUDA ${CUDAToolkit_VERSION} is older than ${oldest_cuda}")
else()
  list(GET compiler 0 compiler)
  find_cuda_obstacle(${compiler} "${cards}")
endif()

if(obstacle AND NOT MILLRACE_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "MILLRACE_CUDA is ON, but ${obstacle}")
elseif(obstacle)
  message(NOTICE "Millrace: building for the CPU only, because ${obstacle}")
  return()
endif()

set(MILLRACE_HAS_CUDA 1)
set(CMAKE_CUDA_COMPILER ${compiler})
set(CMAKE_CUDA_ARCHITECTURES "${cards}" CACHE STRING "GPU architectures")
enable_language(CUDA)
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)  # CMake before 3.25.2 does not know the flag
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_STANDARD 20)
message(STATUS "Millrace: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
