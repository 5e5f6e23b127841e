#include "solver/pressure/line_solver.hpp"

#include "solver/grid/grid.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T>
LineSolver<T>::LineSolver(Program& setup, const Layout& layout, int axis, const AxisOperator& op,
                          const std::array<std::vector<double>, 2>& eigenvalues, bool singular, double scale)
    : layout_(layout), axis_(axis), scale_(T(scale)) {
  Device& device = setup.device();
  const std::vector<LineRow<double>> rows = op.rows();
  std::vector<LineRow<T>> rounded;
  rounded.reserve(rows.size());
  for (const LineRow<double>& row : rows) rounded.push_back({T(row.width), T(row.link), T(row.leak)});

  const Int3 extent{layout.cells[0], static_cast<int>(eigenvalues[1].size()), 1};
  const int columns = extent[0] * extent[1];
  factors_ = {.rows = device.upload(rounded),
              .mu = device.allocate<T>(columns),
              .closure = device.allocate<T>(columns),
              .table = device.allocate<T>(static_cast<std::size_t>(op.size()) * columns),
              .stored_every = 1,
              .length = op.size(),
              .across = extent[0],
              .columns = columns,
              .singular = singular,
              .periodic = op.periodic};
  for_each(setup, "factor lines", extent,
           FactorLines<T>{factors_, device.upload(rows), device.upload(eigenvalues[0]), device.upload(eigenvalues[1])});
}

template <class T>
void LineSolver<T>::record(Program& program, T* field) const {
  const auto solve = [&](auto functor, int lanes) {
    const Int3 extent{divide_up(factors_.across, lanes), factors_.columns / factors_.across, 1};
    functor = {factors_, field, layout_.row, layout_.stride(axis_), scale_};
    for_each(program, std::string("solve lines ") + axis_names.at(axis_), extent, functor);
  };
  constexpr int cpu_lanes = 128;
  if (program.on_gpu()) {
    solve(SolveLines<T, 1>{}, 1);
  } else {
    solve(SolveLines<T, cpu_lanes>{}, cpu_lanes);
  }
}

template class LineSolver<float>;
template class LineSolver<double>;

}  // namespace millrace
