// The cases that `millrace bench` times.
#pragma once

#include "solver/case/case.hpp"

namespace millrace {

struct BenchRow {
  std::string name;
  std::string yaml;
  int ranks = 1;  ///< of which one is timed alone
};

/// The rows of the table in docs/performance.md.
std::vector<BenchRow> table_rows();

struct SweepRow {
  BenchRow base;
  std::string varied;
};

/// The rows of the table in docs/sweeps.md.
std::vector<SweepRow> sweep_rows();

/// 3D cases of over two million cells with awkward sizes, shapes, faces and stretchings, to look for slow ones.
std::vector<BenchRow> scan_rows();

}  // namespace millrace
