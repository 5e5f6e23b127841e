#include "postprocess/wall_pressure.hpp"

#include <Eigen/Cholesky>

#include "kernels/faces.hpp"

namespace millrace {
namespace {

constexpr double radius = 4;  // in cells

class Neighbourhood {
 public:
  Neighbourhood(const Grid& grid, const std::vector<bool>& solid, const Point& point)
      : grid_(grid), solid_(solid), point_(point), home_(grid.cell_at(point)) {}

  /// From the point, in widths of its own cell.
  Point offset(Int3 at) const {
    Point result = grid_.centre(at) - point_;
    for (int d = 0; d < grid_.dimensions(); ++d) result[d] /= grid_.axes[d].width(home_[d]);
    return result;
  }

  /// Spreads from the nearest fluid cell, so that the far side of a thin part stays out.
  std::vector<Int3> fluid_cells() const {
    const double on_surface = 0.9 * std::sqrt(grid_.dimensions());
    std::vector<Int3> cells;
    for_each_index({3, 3, 3}, [&](Int3 shift) {
      const Int3 at = home_ + shift + Int3{-1, -1, -1};
      if (is_fluid(at) && norm(offset(at)) < (cells.empty() ? on_surface : norm(offset(cells[0])))) cells = {at};
    });
    for (std::size_t i = 0; i < cells.size(); ++i) {
      for (int face = 0; face < face_count; ++face) {
        const Int3 next = cells[i] + along(axis_of(face), is_high(face) ? 1 : -1);
        if (is_fluid(next) && norm(offset(next)) < radius && std::ranges::count(cells, next) == 0)
          cells.push_back(next);
      }
    }
    return cells;
  }

 private:
  bool is_fluid(Int3 at) const {
    for (int d = 0; d < 3; ++d) {
      if (at[d] < 0 || at[d] >= grid_.cells()[d]) return false;
    }
    return !solid_[grid_.number(at)];
  }

  const Grid& grid_;
  const std::vector<bool>& solid_;
  Point point_;
  Int3 home_;
};

}  // namespace

double fit_wall_pressure(const Grid& grid, const std::vector<bool>& solid, const Field& pressure, const Point& point) {
  constexpr int terms = 10;
  constexpr double damping = 1e-6;  // in a narrow gap, terms that the cells do not determine stay zero
  const Neighbourhood around(grid, solid, point);
  const std::vector<Int3> cells = around.fluid_cells();
  if (cells.empty()) return std::numeric_limits<double>::quiet_NaN();
  Eigen::Matrix<double, terms, terms> normal = damping * Eigen::Matrix<double, terms, terms>::Identity();
  Eigen::Matrix<double, terms, 1> moments = Eigen::Matrix<double, terms, 1>::Zero();
  normal(0, 0) = 0;
  normal.diagonal().segment<3>(1) *= damping;
  for (const Int3 at : cells) {
    const auto [x, y, z] = around.offset(at);
    const Eigen::Matrix<double, terms, 1> basis{{1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x}};
    const double weight = 1 / (1 + std::pow(x * x + y * y + z * z, 2));
    normal += weight * basis * basis.transpose();
    moments += weight * pressure(at) * basis;
  }
  return normal.ldlt().solve(moments)[0];
}

}  // namespace millrace
