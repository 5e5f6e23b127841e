// The curves in a table, and along a line through a frame.
#pragma once

#include "postprocess/plot/curves.hpp"
#include "solver/case/case.hpp"
#include "solver/io/frame.hpp"

namespace millrace {

/// The named columns against another: if that is empty, against a history's time, a sweep's first key, or else the
/// first column. Rows before `from` are left out.
Chart table_chart(const fs::path& table, const std::vector<std::string>& columns, const std::string& against,
                  double from);
/// Adds the points that another table has in the same columns.
void add_reference(Chart& chart, const fs::path& reference);
/// Adds the values that the case's checks expect.
void add_levels(Chart& chart, const Case& setup);

/// Fields along the line between two `ends`, over the points of a reference unless that is empty. The reference also
/// stands in for whichever of the fields and the ends are not given.
Chart line_chart(const FrameFile& frame, std::vector<std::string> fields, const std::vector<std::string>& ends,
                 const fs::path& reference);

}  // namespace millrace
