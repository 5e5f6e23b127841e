#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "solver/error.hpp"

namespace millrace {

int compare_command(const CompareArguments& arguments) {
  for (const double tolerance : {arguments.tolerance.atol, arguments.tolerance.rtol}) {
    if (!std::isfinite(tolerance) || tolerance < 0)
      throw InputError("--atol and --rtol must be finite and not negative");
  }
  const FrameFile frame(arguments.file);
  const FrameFile reference(arguments.reference);
  const Comparison comparison = compare_frames(frame, reference, arguments.tolerance, arguments.fields);
  if (!comparison.grid_mismatch.empty()) {
    fmt::print("FAIL: {}\n", comparison.grid_mismatch);
    return exit_code::check_failed;
  }

  const int dimensions = reference.grid().dimensions();
  fmt::print("{:<12} {:>10} {:>10} {:>10} {:>10}  verdict  worst cell\n", "field", "max|a-b|", "rms(a-b)", "max|b|",
             "allowed");
  for (const FieldDifference& field : comparison.fields) {
    if (field.missing) {
      fmt::print("{:<57} FAIL     missing from {}\n", field.name, arguments.file);
      continue;
    }
    const auto centre = reference.grid().centre(field.cell);
    fmt::print("{:<12} {:10.3e} {:10.3e} {:10.3e} {:10.3e}  {:<8} ({}) at ({:g})\n", field.name, field.largest,
               field.rms, field.scale, field.allowed, field.passed() ? "PASS" : "FAIL",
               fmt::join(field.cell.begin(), field.cell.begin() + dimensions, ", "),
               fmt::join(centre.begin(), centre.begin() + dimensions, ", "));
  }
  return comparison.passed() ? exit_code::success : exit_code::check_failed;
}

}  // namespace millrace
