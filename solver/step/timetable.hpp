// The steps that follow what a case prescribes in time.
#pragma once

#include "kernels/step/clock.hpp"
#include "solver/case/changes.hpp"

namespace millrace {

/// Stretches that cover all time in order, or none if nothing changes.
std::vector<Stretch> make_timetable(const Changes& changes, double end);

}  // namespace millrace
