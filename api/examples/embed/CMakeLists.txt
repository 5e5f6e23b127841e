cmake_minimum_required(VERSION 3.22)
project(embed CXX)

find_package(Millrace 0.1 REQUIRED)
add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE Millrace::millrace)
