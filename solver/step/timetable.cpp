#include "solver/step/timetable.hpp"

#include <map>
#include <set>

namespace millrace {
namespace {

/// A step that crosses a jump gets the wrong value for a part of its length. So it is a small share of the time to the
/// next jump on either side.
std::map<double, double> steps_at_jumps(const std::vector<double>& jumps, double end) {
  constexpr double share = 1e-3;
  std::map<double, double> steps;
  for (std::size_t i = 0; i < jumps.size(); ++i) {
    const double before = i > 0 ? jumps[i - 1] : 0;
    const double after = i + 1 < jumps.size() ? jumps[i + 1] : never;
    steps[jumps[i]] = share * std::min({jumps[i] - before, after - jumps[i], std::max(end - jumps[i], share * end)});
  }
  return steps;
}

}  // namespace

std::vector<Stretch> make_timetable(const Changes& changes, double end) {
  const std::map<double, double> at_jumps = steps_at_jumps(changes.jumps, end);
  struct Knot {
    std::vector<double> starting, ending;
  };
  std::map<double, Knot> knots;
  for (const auto& [span, dt] : changes.paces) {
    knots[span.low].starting.push_back(dt);
    knots[span.high].ending.push_back(dt);
  }
  for (const double time : changes.jumps) knots.try_emplace(time);
  if (knots.empty()) return {};
  knots.try_emplace(0);

  std::vector<Stretch> stretches;
  std::multiset<double> present{never};
  for (const auto& [time, knot] : knots) {
    present.insert(knot.starting.begin(), knot.starting.end());
    for (const double dt : knot.ending) present.erase(present.find(dt));
    double here = std::min(*present.begin(), at_jumps.contains(time) ? at_jumps.at(time) : never);
    if (!stretches.empty()) {
      stretches.back().end = time;
      here = std::min(here, stretches.back().dt_at(time));
    }
    stretches.push_back({time, never, *present.begin(), here, never});
  }
  for (std::size_t i = stretches.size() - 1; i-- > 0;)
    stretches[i].dt_at_end = stretches[i + 1].dt_at(stretches[i].end);
  return stretches;
}

}  // namespace millrace
