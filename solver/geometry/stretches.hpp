// The cells in stretches along x, so that a search for what is connected need not number each cell.
#pragma once

#include "solver/geometry/mask.hpp"

namespace millrace {

/// A stretch is cells that are all clear, or all buried in the same bodies, or else one cell. So their number follows
/// the area of the surfaces and of the box. They are numbered in the grid's order, as the mask was at the start.
class Stretches {
 public:
  explicit Stretches(const Mask& mask) : cells_(mask.grid().cells()) {
    for_each_index({1, cells_[1], cells_[2]}, [&](Int3 at) {
      row_starts_.push_back(size());
      while (at[0] < cells_[0]) {
        firsts_.push_back(at[0]);
        at[0] += mask.is_clear(at) || mask.is_buried(at) ? mask.alike(at) : 1;
      }
    });
    row_starts_.push_back(size());
  }

  int size() const { return static_cast<int>(firsts_.size()); }

  /// Of the stretch that holds a cell.
  int number(Int3 at) const {
    const std::size_t row = row_of(at);
    const auto next =
        std::upper_bound(firsts_.begin() + row_starts_[row], firsts_.begin() + row_starts_[row + 1], at[0]);
    return static_cast<int>(next - firsts_.begin()) - 1;
  }

  /// Calls `visit(number, first cell, count of cells)`.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_index({1, cells_[1], cells_[2]}, [&](Int3 at) {
      const int end = row_starts_[row_of(at) + 1];
      for (int i = row_starts_[row_of(at)]; i < end; ++i)
        visit(i, Int3{firsts_[i], at[1], at[2]}, (i + 1 < end ? firsts_[i + 1] : cells_[0]) - firsts_[i]);
    });
  }

 private:
  std::size_t row_of(Int3 at) const { return static_cast<std::size_t>(at[2]) * cells_[1] + at[1]; }

  Int3 cells_;
  std::vector<int> row_starts_;
  std::vector<int> firsts_;  ///< along x
};

}  // namespace millrace
