// Second-order interpolation of a stored frame.
#pragma once

#include "kernels/grid/faces.hpp"
#include "solver/io/frame.hpp"
#include "solver/io/table.hpp"

namespace millrace {

class Sampler {
 public:
  /// Of the named fields, stored or derived; without names, of the stored ones.
  explicit Sampler(const FrameFile& frame, std::vector<std::string> names = {});

  /// u, v, w and p as far as the frame has them, then its other fields but `solid`.
  const std::vector<std::string>& columns() const { return columns_; }

  /// One value for each column; p is NaN inside a body. Throws InputError if the point is outside the box.
  std::vector<double> operator()(const Point& point) const;

 private:
  struct Source {
    Field cells;
    std::array<Field, face_count> faces;
    int components = 1;  ///< that are reported
    bool is_pressure = false;
    bool is_fitted = false;  ///< beside a body, to the fluid's cells alone
  };

  /// Index -1 or n along an axis stands for the face of the box.
  double node_value(const Source& source, int component, Int3 at) const;

  Grid grid_;
  std::vector<bool> solid_;
  std::vector<Source> sources_;
  std::vector<std::string> columns_;
};

/// From "x,y" or "x,y,z", as an option of the command line gives it.
Point parse_point(const std::string& text, int dimensions);
/// Evenly spaced, with both ends.
std::vector<Point> line_points(const Point& start, const Point& end, int count);

/// The points of a table with columns x, y and, in 3D, z. Without a header they are its first columns.
std::vector<Point> table_points(const Table& table, int dimensions, const fs::path& path);

}  // namespace millrace
