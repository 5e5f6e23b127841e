if(MILLRACE_PYTHON)
  add_subdirectory(python)
endif()

# All parts and their dependencies are hidden in it, so its users need nothing but the header.
add_library(millrace_library SHARED solver.cpp)
add_library(Millrace::millrace ALIAS millrace_library)
set_target_properties(millrace_library PROPERTIES OUTPUT_NAME millrace EXPORT_NAME millrace VERSION ${PROJECT_VERSION}
                                                  SOVERSION 0)
target_include_directories(millrace_library PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(millrace_library PRIVATE millrace_run fmt::fmt)
target_compile_options(millrace_library PRIVATE $<$<CONFIG:Release>:-O1>)  # the work is in the parts
target_link_options(millrace_library PRIVATE LINKER:--exclude-libs,ALL)
