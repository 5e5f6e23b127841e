millrace_part(millrace_postprocess
  SOURCES checks.cpp compare.cpp sample.cpp wall_pressure.cpp
  USES millrace_io
  PRIVATE Eigen3::Eigen fmt::fmt)
