#include "solver/grid/point.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace millrace {

std::string to_text(const Point& point, int dimensions) {
  return fmt::format("({:g})", fmt::join(point.begin(), point.begin() + dimensions, ", "));
}

std::string to_text(const Bounds& bounds, int dimensions) {
  std::string text;
  for (int d = 0; d < dimensions; ++d)
    text += fmt::format("{}[{:g}, {:g}]", d > 0 ? " x " : "", bounds.low[d], bounds.high[d]);
  return text;
}

}  // namespace millrace
