add_executable(millrace bench.cpp check.cpp compare.cpp console.cpp example.cpp export.cpp graph.cpp main.cpp plot.cpp
                        run.cpp sample.cpp signals.cpp sweep.cpp verify.cpp)
target_link_libraries(millrace PRIVATE millrace_bench millrace_run millrace_postprocess CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)

file(RELATIVE_PATH data_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/millrace)
target_compile_definitions(millrace PRIVATE MILLRACE_DATA_FROM_PROGRAM="${data_from_program}")
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/configs SYMBOLIC)
