add_executable(millrace bench.cpp check.cpp compare.cpp console.cpp graph.cpp main.cpp run.cpp sample.cpp signals.cpp verify.cpp)
target_link_libraries(millrace PRIVATE millrace_bench millrace_run millrace_postprocess CLI11::CLI11 fmt::fmt
                                       nlohmann_json::nlohmann_json)
