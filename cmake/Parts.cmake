# The options that every part shares, and the function that declares a part.

# The kernels are headers, so their target carries the options.
add_library(millrace_kernels INTERFACE)
target_include_directories(millrace_kernels INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(millrace_kernels INTERFACE MILLRACE_CUDA=${MILLRACE_HAS_CUDA}
                                                      MILLRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(millrace_kernels INTERFACE OpenMP::OpenMP_CXX)

set(host_options -Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math
                 -ffp-contract=fast)
set(device_options --expt-relaxed-constexpr -lineinfo --diag-suppress=1675)  # 1675: a pragma meant for GCC
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  list(APPEND host_options -Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference)  # false alarms, most in fmt
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
  list(APPEND host_options -Wno-restrict)  # a false alarm in std::string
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

set(portable_extension cpp)
if(MILLRACE_HAS_CUDA)
  set(portable_extension cu)
endif()

# Replaces the sources in a list by files that include several each, since each file costs up to 20 s for its headers.
# A unity build of CMake before 3.31 leaves CUDA out.
function(unite_sources list name extension)
  set(batch_size 9)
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

# millrace_part(NAME [COLD] SOURCES ... PORTABLE ... CUDA ... USES ... PRIVATE ...)
#   COLD      the part spends its time in other parts, so it is optimised lightly
#   PORTABLE  sources that record functors, which nvcc compiles if the build has CUDA; their loops repay -O3
#   CUDA      sources that are left out of a build without it
#   USES      parts whose headers this part's headers include
#   PRIVATE   libraries and parts that only its sources use
function(millrace_part name)
  cmake_parse_arguments(PART "COLD" "" "SOURCES;PORTABLE;CUDA;USES;PRIVATE" ${ARGN})
  if(CMAKE_UNITY_BUILD)
    unite_sources(PART_PORTABLE ${name} ${portable_extension})
  endif()
  add_library(${name} STATIC ${PART_SOURCES} ${PART_PORTABLE})
  set(level $<IF:$<BOOL:${PART_COLD}>,-O1,-O2>)
  target_compile_options(${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:${level}>)
  if(PART_PORTABLE)
    set_source_files_properties(${PART_PORTABLE} PROPERTIES COMPILE_OPTIONS
                                $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O3>)
  endif()
  target_link_libraries(${name} PUBLIC millrace_kernels ${PART_USES} PRIVATE ${PART_PRIVATE})
  if(MILLRACE_HAS_CUDA)
    target_sources(${name} PRIVATE ${PART_CUDA})
    if(PART_PORTABLE)
      set_source_files_properties(${PART_PORTABLE} PROPERTIES LANGUAGE CUDA)
    endif()
  endif()
endfunction()
