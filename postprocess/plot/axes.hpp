// Scales with their ticks, and the frame around a picture.
#pragma once

#include "postprocess/plot/canvas.hpp"
#include "solver/grid/axis.hpp"

namespace millrace {

struct Mark {
  double value;
  std::string label;  ///< empty for a minor one
};

struct Scale {
  Interval range;
  std::string label;
  bool is_logarithmic = false;

  /// 0 at the low end, 1 at the high one.
  double fraction(double value) const;
  /// Round values, about `count` of them.
  std::vector<Mark> ticks(double count) const;
};

/// Widened if it holds a single value.
Interval with_extent(Interval range);

/// Where a picture goes, and what stands above it.
struct Page {
  fs::path path;
  std::string title;
  int pixels = 1600;
};

class Axes {
 public:
  /// Leaves room to the left and above.
  Axes(Canvas& canvas, Scale x, Scale y, double width, double height);

  const Rectangle& box() const { return box_; }
  Spot spot(double x, double y) const {
    return {box_.left + x_.fraction(x) * box_.width, box_.bottom() - y_.fraction(y) * box_.height};
  }

  /// Draws the frame, the ticks and the title, and saves all up to `right`.
  void finish(const Page& page, double right) const;

 private:
  Canvas& canvas_;
  Scale x_, y_;
  Rectangle box_{};
};

/// Ticks and a label beside an edge of `box`. Returns how far they reach from it.
double draw_vertical_scale(Canvas& canvas, const Scale& scale, const Rectangle& box, bool on_right);

}  // namespace millrace
