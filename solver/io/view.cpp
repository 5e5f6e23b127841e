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
      std::vector<Share>& shares = shares_[d].emplace_back();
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

void View::fill_row(Int3 start, std::span<double> row, int components, const RowSource& source,
                    const SolidTest& is_left_out) const {
  if (is_whole_) return source(start, row);
  const int first = shares_[0].front().front().cell;
  std::vector<double> fine(static_cast<std::size_t>(shares_[0].back().back().cell + 1 - first) * components);
  std::ranges::fill(row, 0);
  std::vector<double> kept(row.size());
  std::vector<double> kept_weight(row.size());
  std::vector<bool> is_mixed(row.size());
  for (const Share& z : shares_[2][start[2]]) {
    for (const Share& y : shares_[1][start[1]]) {
      source({first, y.cell, z.cell}, fine);
      for (std::size_t i = 0; i < row.size(); ++i) {
        for (const Share& x : shares_[0][i / components]) {
          const double weight = x.weight * y.weight * z.weight;
          const double term = weight * fine[(x.cell - first) * components + i % components];
          const bool is_kept = !is_left_out || !is_left_out({x.cell, y.cell, z.cell});
          row[i] += term;
          kept[i] += is_kept ? term : 0;
          kept_weight[i] += is_kept ? weight : 0;
          if (!is_kept) is_mixed[i] = true;
        }
      }
    }
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (is_mixed[i] && kept_weight[i] != 0) row[i] = kept[i] / kept_weight[i];
  }
}

}  // namespace millrace
