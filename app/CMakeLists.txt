add_executable(millrace check.cpp compare.cpp console.cpp graph.cpp main.cpp run.cpp sample.cpp verify.cpp)
target_link_libraries(millrace PRIVATE millrace_run millrace_postprocess CLI11::CLI11 fmt::fmt)
