// A row of grid points, kept as the runs that bodies hold. Its size follows the surfaces that cross it, not its length.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace millrace {

/// One more than the body's index; 0 is fluid.
using Owner = std::uint16_t;

struct Run {
  int first;
  int end;  ///< one past the last
  Owner owner;
};

class Runs {
 public:
  Owner owner(int i) const {
    const auto run = runs_.begin() + index_from(i);
    return run != runs_.end() && run->first <= i ? run->owner : 0;
  }

  /// How many points from i on have its owner.
  int alike(int i) const {
    const auto run = runs_.begin() + index_from(i);
    if (run == runs_.end()) return std::numeric_limits<int>::max();
    return (run->first <= i ? run->end : run->first) - i;
  }

  /// Takes those of its points that have no owner yet.
  void claim(Run run) {
    while (run.first < run.end) {
      const int count = std::min(alike(run.first), run.end - run.first);
      if (owner(run.first) == 0) fill_gap({run.first, run.first + count, run.owner});
      run.first += count;
    }
  }

  void release(int i) {
    if (owner(i) == 0) return;
    const auto run = runs_.begin() + index_from(i);
    const Run whole = *run;
    runs_.erase(run);
    claim({whole.first, i, whole.owner});
    claim({i + 1, whole.end, whole.owner});
  }

  auto begin() const { return runs_.begin(); }
  auto end() const { return runs_.end(); }

 private:
  /// Of the first run that holds point i, or lies beyond it.
  std::ptrdiff_t index_from(int i) const { return std::ranges::upper_bound(runs_, i, {}, &Run::end) - runs_.begin(); }

  void fill_gap(Run run) {
    auto next = runs_.begin() + index_from(run.first);
    if (next != runs_.end() && next->first == run.end && next->owner == run.owner) {
      run.end = next->end;
      next = runs_.erase(next);
    }
    if (next != runs_.begin() && next[-1].end == run.first && next[-1].owner == run.owner) {
      next[-1].end = run.end;
    } else {
      runs_.insert(next, run);
    }
  }

  std::vector<Run> runs_;  ///< in order
};

}  // namespace millrace
