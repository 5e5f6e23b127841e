// One axis of the grid, and the ways to lay one out.
#pragma once

#include <cstdint>
#include <vector>

namespace millrace {

class Axis {
 public:
  /// `faces` increase strictly.
  explicit Axis(std::vector<double> faces);

  int cells() const { return static_cast<int>(faces_.size()) - 1; }
  const std::vector<double>& faces() const { return faces_; }
  double low() const { return faces_.front(); }
  double high() const { return faces_.back(); }
  double length() const { return high() - low(); }
  double centre(int cell) const { return (faces_[cell] + faces_[cell + 1]) / 2; }

  /// The nearest one, for a coordinate outside the range.
  int cell_at(double coordinate) const;

  /// Whether the cells are equal up to rounding; their widths are then exactly equal.
  bool is_uniform() const { return uniform_; }
  double width(int cell) const { return uniform_ ? length() / cells() : faces_[cell + 1] - faces_[cell]; }
  double smallest_width() const;
  double largest_width() const;

  bool operator==(const Axis&) const = default;

 private:
  std::vector<double> faces_;
  bool uniform_ = true;
};

struct Interval {
  double low;
  double high;
};

enum class Toward : std::uint8_t { both, min, max };

Axis uniform_axis(Interval range, int cells);

/// Crowds the cells towards one end or both, by a hyperbolic tangent of the given steepness.
Axis tanh_axis(Interval range, int cells, double steepness, Toward toward);

/// A uniform core with cells no wider than `spacing`, and geometric series on both sides whose neighbouring cells
/// differ by at most the factor `growth`. Both ranges are met exactly. Throws InputError if no such axis exists.
Axis refined_axis(Interval range, Interval core, double spacing, double growth);

}  // namespace millrace
