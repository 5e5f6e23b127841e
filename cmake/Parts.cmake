# The options that every part shares, and the function that declares a part.

# The kernels are headers, so their target carries the options.
add_library(millrace_kernels INTERFACE)
target_include_directories(millrace_kernels INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(millrace_kernels INTERFACE MILLRACE_CUDA=${MILLRACE_HAS_CUDA}
                                                      MILLRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(millrace_kernels INTERFACE OpenMP::OpenMP_CXX)

set(host_options -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math
                 -ffp-contract=fast)
set(device_options --expt-relaxed-constexpr --diag-suppress=1675)  # 1675: a pragma meant for GCC
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  list(APPEND host_options -Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference)  # false alarms, most in fmt
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  list(APPEND host_options -Wno-restrict)  # a false alarm in std::string
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # These shorten the build: the processor orders instructions itself, and GCC may keep up to 512 MB of garbage.
  list(APPEND host_options -fno-schedule-insns2 --param=ggc-min-heapsize=524288)
endif()
if(MILLRACE_CPU_ARCH)
  list(APPEND host_options -march=${MILLRACE_CPU_ARCH})
endif()
if(MILLRACE_WERROR)
  list(APPEND host_options -Werror)
  list(APPEND device_options --Werror=all-warnings)
endif()
list(JOIN host_options "," forwarded)
target_compile_options(millrace_kernels INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_options}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${device_options};-Xcompiler=${forwarded},-fopenmp>")

# The loops flatten their functors, so inlining and cloning elsewhere in those files only slow the build.
set(loop_options -O3)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND loop_options -fno-inline-functions -fno-inline-functions-called-once --param=max-inline-insns-single=30
                           -fno-ipa-cp-clone -fno-gcse-after-reload)
endif()
if(MILLRACE_HAS_CUDA)
  list(TRANSFORM loop_options PREPEND -Xcompiler=)
endif()

# GCC misjudges the vector intrinsics that Eigen inlines.
set(eigen_options "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized;-Wno-array-bounds>")

set(portable_extension cpp)
if(MILLRACE_HAS_CUDA)
  set(portable_extension cu)
endif()

# Replaces the sources in a list by files that include several each, since each file costs up to 20 s for its headers.
# A unity build of CMake before 3.31 leaves CUDA out.
function(unite_sources list name extension batch_size)
  list(LENGTH ${list} count)
  set(units "")
  foreach(first RANGE 0 ${count} ${batch_size})
    if(first LESS count)
      list(SUBLIST ${list} ${first} ${batch_size} lines)
      list(TRANSFORM lines REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
      list(JOIN lines "" text)
      list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/Unity/${name}_${first}.${extension})
      file(CONFIGURE OUTPUT Unity/${name}_${first}.${extension} CONTENT "${text}")
    endif()
  endforeach()
  set(${list} ${units} PARENT_SCOPE)
endfunction()

# millrace_part(NAME [COLD] SOURCES ... PORTABLE ... EIGEN ... CUDA ... CUDA_UNITED ... USES ... PRIVATE ...)
#   COLD      the part spends its time in other parts, so it is optimised lightly
#   PORTABLE  sources that record functors, which nvcc compiles if the build has CUDA; their loops repay -O3
#   EIGEN     sources that use Eigen; threads share its products out themselves
#   CUDA      sources that are left out of a build without it; CUDA_UNITED ones share their headers, and are compiled together
#   USES      parts whose headers this part's headers include
#   PRIVATE   libraries and parts that only its sources use
function(millrace_part name)
  cmake_parse_arguments(PART "COLD" "" "SOURCES;PORTABLE;EIGEN;CUDA;CUDA_UNITED;USES;PRIVATE" ${ARGN})
  if(CMAKE_UNITY_BUILD)
    unite_sources(PART_PORTABLE ${name} ${portable_extension} 11)
    unite_sources(PART_EIGEN ${name}_eigen cpp 3)
    unite_sources(PART_CUDA_UNITED ${name}_kernels cu 4)
  endif()
  add_library(${name} STATIC ${PART_SOURCES} ${PART_PORTABLE} ${PART_EIGEN})
  set(level $<IF:$<BOOL:${PART_COLD}>,-O1,-O2>)
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:${level}>)
  if(PART_PORTABLE)
    set_source_files_properties(${PART_PORTABLE} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${loop_options}>")
  endif()
  if(PART_EIGEN)
    set_source_files_properties(${PART_EIGEN} PROPERTIES COMPILE_DEFINITIONS EIGEN_DONT_PARALLELIZE
                                                         COMPILE_OPTIONS "${eigen_options}")
    target_link_libraries(${name} PRIVATE Eigen3::Eigen)
  endif()
  target_link_libraries(${name} PUBLIC millrace_kernels ${PART_USES} PRIVATE ${PART_PRIVATE})
  if(MILLRACE_HAS_CUDA)
    target_sources(${name} PRIVATE ${PART_CUDA} ${PART_CUDA_UNITED})
    if(PART_PORTABLE)
      set_source_files_properties(${PART_PORTABLE} PROPERTIES LANGUAGE CUDA)
    endif()
  endif()
endfunction()
