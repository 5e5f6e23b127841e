millrace_part(millrace_postprocess
  SOURCES checks.cpp compare.cpp sample.cpp
  USES millrace_io
  PRIVATE fmt::fmt)
