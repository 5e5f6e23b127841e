// The cells around a moving body, and how kernels run over them.
//
// A graph's launches have fixed sizes. So each body has as many columns of cells as it could ever need, and a thread
// takes one column of the window that the body has now.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/grid/geometry.hpp"
#include "kernels/motion/distance_field.hpp"
#include "kernels/motion/rigid.hpp"

namespace millrace {

/// The grid, in the case's order of axes.
template <class T>
struct CaseGrid {
  std::array<AxisTables<T>, 3> axes;
  std::array<Offset, 3> stride;
  Int3 cells;
  Int3 solver_axis;
  Point periods;

  MILLRACE_HD Offset operator()(Int3 at) const { return at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2]; }
  /// From a cell to the next along d, which must exist.
  MILLRACE_HD Offset to_next(int d, Int3 at) const { return stride[d] * (at[d] == cells[d] - 1 ? -at[d] : 1); }
  MILLRACE_HD Int3 to_solver(Int3 at) const {
    const auto own = [&](int d) { return solver_axis[0] == d ? at[0] : (solver_axis[1] == d ? at[1] : at[2]); };
    return {own(0), own(1), own(2)};
  }
  MILLRACE_HD double low(int d) const { return axes[d].face[-1]; }
  MILLRACE_HD double high(int d) const { return axes[d].face[cells[d] - 1]; }

  template <int Dim>
  MILLRACE_HD Point centre(Int3 at) const {
    return {axes[0].centre[at[0]], axes[1].centre[at[1]], Dim == 3 ? axes[2].centre[at[2]] : 0};
  }

  template <int Dim>
  MILLRACE_HD double face_volume(int c, Int3 at) const {
    double volume = 1;
    for_axes<Dim>([&](int d) { volume *= (d == c ? axes[d].face_length : axes[d].cell_length)[at[d]]; });
    return volume;
  }

  /// Along a periodic axis the cells go on for ever. Along another, it is the nearest.
  MILLRACE_HD int cell_at(int d, double coordinate) const {
    const double laps = periods[d] > 0 ? std::floor((coordinate - low(d)) / periods[d]) : 0;
    int first = 0;
    for (int last = cells[d] - 1; first < last;) {
      const int middle = (first + last) / 2;
      coordinate - laps* periods[d] < axes[d].face[middle] ? last = middle : first = middle + 1;
    }
    return first + static_cast<int>(laps) * cells[d];
  }
};

/// A body as a stage finds it. A fixed one has this too, if free ones might meet it.
struct BodyFrame {
  DistanceField field;
  Int3 columns;  ///< along the solver's axes; the last counts runs of Windows::depth cells
  int first_column;

  // At the stage's end.
  Point middle;  ///< of its bounds
  Point reach;   ///< from there, of a box along the axes that holds it
  std::array<Point, 3> own_axes;
  std::array<DistanceField::Place, 3> lattice_steps;  ///< of a unit length along each axis of the box
  Point from_centroid;                                ///< to the middle
  Block window;
  Int3 last_cells;  ///< whose high faces are left alone, since the cells beyond are not in the window; or -1
  int neighbour_count;

  // At the middle, and so as fields over the grid.
  Screw velocity_before;
  Screw change;  ///< over the stage
  Screw velocity;
  double interval;
  double recovery;  ///< the time in which a leak is taken back

  template <int Dim>
  MILLRACE_HD DistanceField::Place shifted(DistanceField::Place place, int d, float length) const {
    for_axes<Dim>([&](int e) { place[e] += length * lattice_steps[d][e]; });
    return place;
  }

  template <int Dim>
  MILLRACE_HD DistanceField::Place in_lattice(const Point& from_middle) const {
    DistanceField::Place place{};
    for_axes<Dim>([&](int d) { place = shifted<Dim>(place, d, static_cast<float>(from_middle[d])); });
    return place;
  }

  template <int Dim>
  MILLRACE_HD double distance(const Point& from_middle) const {
    return field.at_place<Dim>(in_lattice<Dim>(from_middle));
  }
};

constexpr int segment_length = 256;  // columns, all of one body

/// In 3D the columns are numbered across bands of so many rows. A warp then takes a patch, which a surface cuts less
/// often than it would a row.
constexpr int band_of_columns(int dimensions) { return dimensions == 3 ? 4 : 1; }

template <class T, int Dim>
struct Windows {
  CaseGrid<T> grid;
  BodyFrame* frames;
  int moving_count;  ///< those come first
  int count;
  int* neighbours;  ///< a row for each moving body, in order, with itself among them
  const int* body_of_segment;
  int segment_count;
  int depth;  ///< of a column

  MILLRACE_HD int column_count() const { return segment_count * segment_length; }
  MILLRACE_HD int body_of(int column) const { return body_of_segment[column / segment_length]; }
  MILLRACE_HD int neighbour(int body, int number) const { return neighbours[body * count + number]; }
  MILLRACE_HD Point from_middle(int body, const Point& point) const {
    return nearest_image(point - frames[body].middle, grid.periods);
  }

  /// Calls `visit(at, step)` for each of its cells that `is_wanted(at)`. The threads of a warp meet at each call.
  template <class IsWanted, class Visit>
  MILLRACE_HD void run_along(int column, const IsWanted& is_wanted, const Visit& visit) const {
    constexpr int band = band_of_columns(Dim);
    const BodyFrame& frame = frames[body_of(column)];
    const Int3 columns = frame.columns;
    const Block window = frame.window;
    const int number = column - frame.first_column;
    const int row = number / band / columns[0] * band + number % band;
    Int3 index{number / band % columns[0], row % columns[1], row / columns[1]};
    index[Dim - 1] *= depth;
    const auto find = [&](int step, Int3& at) {
      const Int3 shifted = index + along(Dim - 1, step);
      bool is_within = step < depth;
      for_axes<3>([&](int d) {
        const int own = grid.solver_axis[d] == 0 ? shifted[0] : (grid.solver_axis[d] == 1 ? shifted[1] : shifted[2]);
        is_within &= own < window.extent[d];
        at[d] = window.first[d] + own;
        if (at[d] >= grid.cells[d]) at[d] -= grid.cells[d];
      });
      return is_within;
    };
    Int3 at;
    for (int step = 0; find(step, at); ++step) {
      while (!is_wanted(at)) {
        if (!find(++step, at)) return;
      }
      visit(at, step);
    }
  }

  template <class Visit>
  MILLRACE_HD void run_along(int column, const Visit& visit) const {
    run_along(column, [](Int3 /*at*/) { return true; }, visit);
  }

  MILLRACE_HD double distance_within_reach(int body, const Point& point) const {
    const Point place = from_middle(body, point);
    bool is_within = true;
    for_axes<Dim>([&](int d) { is_within &= std::fabs(place[d]) <= frames[body].reach[d]; });
    return is_within ? frames[body].template distance<Dim>(place) : HUGE_VAL;
  }

  /// Whether another moving body comes that near.
  MILLRACE_HD bool has_rival(int body, const Point& point, double distance) const {
    for (int i = 0; i < frames[body].neighbour_count && neighbour(body, i) < moving_count; ++i) {
      if (neighbour(body, i) != body && distance_within_reach(neighbour(body, i), point) < distance) return true;
    }
    return false;
  }

  /// Where windows overlap, a point belongs to the nearest body, so that no two threads write it.
  MILLRACE_HD bool owns(int body, const Point& point) const {
    if (frames[body].neighbour_count == 1) return true;
    int nearest = -1;
    double least = 0;
    for (int i = 0; i < frames[body].neighbour_count && neighbour(body, i) < moving_count; ++i) {
      const int other = neighbour(body, i);
      const double distance = distance_within_reach(other, point);
      if (nearest >= 0 && !(distance < least)) continue;
      nearest = other;
      least = distance;
    }
    return nearest == body;
  }

  /// Leaves a column's sums where SumColumns finds them.
  template <std::size_t Count>
  MILLRACE_HD void note(int column, const std::array<double, Count>& sums, double* partials) const {
    for (std::size_t i = 0; i < Count; ++i) partials[i * column_count() + column] = sums[i];
  }
};

/// Over all bodies along x and the moving ones along y. It leaves a flag for each pair in `neighbours`.
template <class T, int Dim>
struct MarkNeighbours {
  Windows<T, Dim> windows;

  MILLRACE_HD void operator()(Int3 pair) const {
    const BodyFrame& frame = windows.frames[pair[1]];
    const Point apart = windows.from_middle(pair[0], frame.middle);
    bool is_near = true;
    for_axes<Dim>(
        [&](int d) { is_near &= !(std::fabs(apart[d]) > frame.reach[d] + windows.frames[pair[0]].reach[d]); });
    windows.neighbours[pair[1] * windows.count + pair[0]] = is_near ? 1 : 0;
  }
};

/// Turns each row of flags into a list.
struct ListNeighbours {
  BodyFrame* frames;
  int* neighbours;
  int count;

  MILLRACE_HD void operator()(Int3 body) const {
    int* const row = neighbours + Offset{body[0]} * count;
    int found = 0;
    for (int other = 0; other < count; ++other) {
      if (row[other] != 0) row[found++] = other;
    }
    frames[body[0]].neighbour_count = found;
  }
};

/// A row is one sum of one segment.
struct SumColumns {
  const double* partials;
  double* sums;

  MILLRACE_HD int length(int /*row*/) const { return segment_length; }
  MILLRACE_HD double term(int row, int i) const { return partials[Offset{row} * segment_length + i]; }
};

/// A row is one of the `count` sums of one body.
struct SumSegments {
  const double* of_segments;
  const int* first_segment;  ///< of each body, and one more
  int segment_count;
  int count;
  double* sums;

  MILLRACE_HD int length(int row) const { return first_segment[row / count + 1] - first_segment[row / count]; }
  MILLRACE_HD double term(int row, int i) const {
    return of_segments[row % count * segment_count + first_segment[row / count] + i];
  }
};

}  // namespace millrace
