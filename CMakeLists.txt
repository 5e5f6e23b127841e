cmake_minimum_required(VERSION 3.22)
project(millrace VERSION 0.1.0 LANGUAGES C CXX)  # FindHDF5 needs C

set(MILLRACE_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO if CUDA 12.4 or later is found")
set(MILLRACE_VTK AUTO CACHE STRING "Read and write VTK files: ON, OFF, or AUTO if VTK 9 is found")
set(MILLRACE_MPI AUTO CACHE STRING "Run on several ranks: ON, OFF, or AUTO if MPI is found")
set(MILLRACE_CAIRO AUTO CACHE STRING "Draw pictures: ON, OFF, or AUTO if cairo is found")
set(MILLRACE_PNG AUTO CACHE STRING "Read bodies from pictures: ON, OFF, or AUTO if libpng is found")
set(MILLRACE_CPU_ARCH native CACHE STRING "The value of -march; empty for the compiler's default")
set(is_tested_compiler OFF)  # another's new warnings must not stop an installation
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  set(is_tested_compiler ON)
endif()
option(MILLRACE_WERROR "Treat warnings as errors" ${is_tested_compiler})
option(MILLRACE_TESTS "Build the tests, which need Catch2" OFF)
option(MILLRACE_PYTHON "Build the Python package, which needs nanobind" OFF)
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several sources at once, which reads the headers less often")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40 CACHE STRING "How many")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # the parts also go into the shared library
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # for CUDA's and conda's libraries
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

add_subdirectory(solver)
add_subdirectory(postprocess)
add_subdirectory(app)
add_subdirectory(api)
if(NOT SKBUILD)  # a wheel has its own layout
  include(cmake/Install.cmake)
endif()

if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
