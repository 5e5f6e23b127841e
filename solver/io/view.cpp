#include "solver/io/view.hpp"

namespace millrace {

View::View(const Grid& grid, int block) : is_whole_(block == 1) {
  if (grid.dimensions() == 2) shares_[2] = {{{0, 1}}};
  for (int d = 0; d < grid.dimensions(); ++d) {
    const Axis& axis = grid.axes[d];
    std::vector<double> faces{axis.low()};
    for (int first = 0; first < axis.cells(); first += block) {
      const int end = std::min(first + block, axis.cells());
      faces.push_back(axis.faces()[end]);
      double length = 0;
      for (int i = first; i < end; ++i) length += axis.width(i);
      std::vector<FrameShare>& shares = shares_[d].emplace_back();
      for (int i = first; i < end; ++i) shares.push_back({i, axis.width(i) / length});
    }
    grid_.axes.emplace_back(std::move(faces));
  }
}

View::View(const Grid& grid, const Slice& slice) : View(grid) {
  const Axis& axis = grid.axes[slice.axis];
  const int low = std::clamp(bracket(axis, slice.position, axis_names[slice.axis]).first, 0, axis.cells() - 2);
  const double upper = (slice.position - axis.centre(low)) / (axis.centre(low + 1) - axis.centre(low));
  const double half_width = axis.width(axis.cell_at(slice.position)) / 2;
  grid_.axes[slice.axis] = Axis({slice.position - half_width, slice.position + half_width});
  shares_[slice.axis] = {{{low, 1 - upper}, {low + 1, upper}}};
  is_whole_ = false;
}

View View::on_faces(Int3 axes) const {
  View view = *this;
  for (int d = 0; d < 3; ++d) {
    if (axes[d] == 0) continue;
    view.is_whole_ = false;
    view.shares_[d] = {{{-1, 1}}};
    for (const std::vector<FrameShare>& cells : shares_[d]) view.shares_[d].push_back({{cells.back().cell, 1}});
  }
  return view;
}

void View::fill_row(Int3 start, std::span<double> row, int components, const RowSource& source,
                    const SolidTest& is_left_out) const {
  if (is_whole_) return source(start, row);
  const auto along_x = std::span(shares_[0]).subspan(start[0], row.size() / components);
  const int first = along_x.front().front().cell;
  std::vector<double> fine(static_cast<std::size_t>(along_x.back().back().cell + 1 - first) * components);
  std::vector<FluidMean> means(row.size());
  for (const FrameShare& z : shares_[2][start[2]]) {
    for (const FrameShare& y : shares_[1][start[1]]) {
      source({first, y.cell, z.cell}, fine);
      for (std::size_t i = 0; i < row.size(); ++i) {
        for (const FrameShare& x : along_x[i / components]) {
          means[i].add(fine[(x.cell - first) * components + i % components], x.weight * y.weight * z.weight,
                       is_left_out && is_left_out({x.cell, y.cell, z.cell}));
        }
      }
    }
  }
  std::ranges::transform(means, row.begin(), &FluidMean::operator());
}

}  // namespace millrace
