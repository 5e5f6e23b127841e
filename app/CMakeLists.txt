add_executable(millrace bench.cpp check.cpp compare.cpp console.cpp converge.cpp example.cpp export.cpp graph.cpp main.cpp plot.cpp
                        run.cpp sample.cpp shipped.cpp signals.cpp spin.cpp sweep.cpp verify.cpp)
target_link_libraries(millrace PRIVATE millrace_bench millrace_run millrace_postprocess CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
target_compile_options(millrace PRIVATE -O0)  # it only reads options and prints, and this builds much sooner

if(TARGET millrace-render)
  add_dependencies(millrace millrace-render)
endif()

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.a OUTPUT_VARIABLE static_openmp
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND IS_ABSOLUTE "${static_openmp}")  # see spin.cpp
  target_link_options(millrace PRIVATE "SHELL:-Wl,--whole-archive ${static_openmp} -Wl,--no-whole-archive")
  target_link_libraries(millrace PRIVATE ${CMAKE_DL_LIBS})
endif()

# The program holds a copy of configs/, for when it is moved on its own.
file(GLOB_RECURSE shipped CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shipped})
set(entries "")
foreach(path IN LISTS shipped)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/configs ${path})
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND entries "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(millrace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(RELATIVE_PATH data_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/millrace)
target_compile_definitions(millrace PRIVATE MILLRACE_DATA_FROM_PROGRAM="${data_from_program}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/configs SYMBOLIC)
