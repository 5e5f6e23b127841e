#include "solver/run/leaks.hpp"

#include <fmt/format.h>

namespace millrace {

void LeakWatch::add(const History& row) {
  constexpr int ringing_steps = 10;  // after an impulsive start
  if (leaks_.empty() || row["step"] < ringing_steps) return;
  const auto first = std::ranges::find(*row.names, plan_.problem().bodies[0].name + ".leak") - row.names->begin();
  for (int body = 0; body < std::ssize(leaks_); ++body) leaks_[body] += row.values[first + body];
  speeds_ += row["max_velocity"];
}

std::string LeakWatch::warning() const {
  constexpr double most_share = 2e-3;
  if (plan_.pressure.method == PressureMethod::iteration) return "";
  for (std::size_t body = 0; body < leaks_.size(); ++body) {
    const double flow = speeds_ * plan_.pressure.wetted_areas[body];
    if (!(leaks_[body] > most_share * flow)) continue;
    return fmt::format(
        "warning: {} leaks: fluid crosses its surface at {:.2g}% of the greatest speed, on average; shorten the step, "
        "or "
        "set solver.tolerance to iterate the pressure",
        plan_.problem().bodies[body].name, 100 * leaks_[body] / flow);
  }
  return "";
}

}  // namespace millrace
