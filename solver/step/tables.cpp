#include "solver/step/tables.hpp"

#include <algorithm>

#include "solver/state/inputs.hpp"
#include "solver/step/lists.hpp"

namespace millrace {
namespace {

template <class T>
AxisTables<T> upload_axis(Device& device, const AxisOperator& op) {
  const Axis& axis = op.axis;
  const int n = axis.cells();
  const auto table = [&]<class Value>(Value /*type*/, const auto& entry) {
    std::vector<Value> values;
    for (int i = -1; i <= n; ++i) values.push_back(static_cast<Value>(entry(i)));
    return device.upload(values, 1);
  };
  const auto width = [&](int i) { return axis.width(op.periodic ? (i + n) % n : std::clamp(i, 0, n - 1)); };
  const auto gap = [&](int i) { return (width(i) + width(i + 1)) / 2; };
  const auto on_box = [&](int i) { return !op.periodic && (i < 0 || i >= n - 1); };
  const auto is_moved = [&](int i) { return !on_box(i) || (i < 0 ? op.fixed_low : op.fixed_high); };
  const auto face = [&](int i) { return axis.faces()[std::min(i + 1, n)]; };
  const auto is_ghost = [&](int i) { return i < 0 || i == n; };
  return {.inverse_width = table(T{}, [&](int i) { return 1 / width(i); }),
          .inverse_gap = table(T{}, [&](int i) { return 1 / gap(i); }),
          .skew = table(T{}, [&](int i) { return (width(i) - width(i + 1)) / (2 * gap(i)); }),
          .gain = table(T{}, [&](int i) { return is_moved(i) ? 1 / gap(i) : 0; }),
          .cell_length = table(T{}, [&](int i) { return is_ghost(i) ? 0 : width(i); }),
          .face_length = table(T{}, [&](int i) { return on_box(i) ? gap(i) / 2 : gap(i); }),
          .centre = table(0.0, [&](int i) { return is_ghost(i) ? face(i) : axis.centre(i); }),
          .face = table(0.0, face),
          .end_face = op.periodic ? -2 : n - 1,
          .periodic = op.periodic,
          .wraps = op.periodic};
}

}  // namespace

Layout make_layout(const Grid& grid, std::size_t element_bytes, int rank, int ranks) {
  const auto line = static_cast<Offset>(128 / element_bytes);
  const int last = grid.dimensions() - 1;
  const bool is_divided = ranks > 1;
  const Share share(grid.axes[last].cells(), rank, ranks);
  const int rim = is_divided ? 2 : 1;
  Layout layout{grid.cells(), is_divided ? last : -1, share.first, share.count};
  // A row's low ghost is the last entry of the row before it.
  layout.row = divide_up<Offset>(layout.cells[0] + 2, line) * line;
  layout.plane = layout.row * (last == 1 ? share.count + 2 * rim : layout.cells[1] + 2);
  layout.origin = line + (last == 1 ? 0 : layout.row) + (rim - share.first) * layout.stride(last);
  layout.size = line + (share.count + 2 * rim) * layout.stride(last);
  return layout;
}

template <class T>
Geometry<T> upload_geometry(Device& device, const Problem& problem) {
  Geometry<T> geometry{};
  geometry.layout = make_layout(problem.grid, sizeof(T), device.rank(), device.rank_count());
  const std::vector<AxisOperator> operators = pressure_operators(problem);
  for (std::size_t d = 0; d < operators.size(); ++d) geometry.axes[d] = upload_axis<T>(device, operators[d]);
  if (geometry.layout.is_divided()) geometry.axes[geometry.layout.divided_axis].wraps = false;
  return geometry;
}

template Geometry<float> upload_geometry(Device&, const Problem&);
template Geometry<double> upload_geometry(Device&, const Problem&);

template <int Dim>
Shell<Dim> make_shell(Device& device, const Problem& problem, const Layout& layout) {
  Shell<Dim> shell(layout, problem.face_kinds());
  if (problem.patches.empty()) return shell;
  std::vector<std::uint16_t> parts;
  for (int c = 0; c < Dim; ++c) {
    for (int number = 0; number < shell.size(); ++number) {
      const FacePoint point = shell.point(number);
      parts.push_back(static_cast<std::uint16_t>(problem.part_at(point.face, c, point.at)));
    }
  }
  std::vector<FaceKind> kinds(problem.part_count());
  for (int part = 0; part < problem.part_count(); ++part) kinds[part] = problem.part(part).kind;
  shell.parts = device.upload(parts);
  shell.part_kinds = device.upload(kinds);
  return shell;
}

template Shell<2> make_shell(Device&, const Problem&, const Layout&);
template Shell<3> make_shell(Device&, const Problem&, const Layout&);

std::vector<CellFlags> find_cell_flags(const Mask& mask, Int3 order, const Layout& layout) {
  const Renumbering to_solver{order, layout};

  std::vector<CellFlags> flags(layout.size);
  const int all_open = ((1 << 2 * mask.dimensions()) - 1) | 1 << CellFlags::active_bit | 1 << CellFlags::fluid_bit;
  for_each_in(to_solver.own(mask.dimensions(), 1), [&](Int3 at) {
    std::uint8_t& bits = flags[layout.origin + layout(to_solver.cell(at))].bits;
    bits = all_open;
    if (mask.is_clear(at)) return;
    const auto is_open_at = [&](int c, Int3 point) {
      return static_cast<int>(mask.exists(c, point) && mask.owner(c, point) == 0);
    };
    int sides = 0;
    for (int c = 0; c < mask.dimensions(); ++c) {
      sides |= is_open_at(c, at + along(c, -1)) << face_of(c, false) | is_open_at(c, at) << face_of(c, true);
    }
    const int is_fluid = is_open_at(Mask::centres, at);
    const int is_active = is_fluid | static_cast<int>(sides != 0 && mask.is_active(at));
    bits = to_solver.sides(sides) | is_active << CellFlags::active_bit | is_fluid << CellFlags::fluid_bit;
  });
  return flags;
}

Bytecode upload_code(Device& device, const Expression& expression) {
  return expression.is_zero() ? Bytecode{} : InputCourses::upload(device, expression);
}

VectorCode upload_code(Device& device, const VectorExpression& vector) {
  return {upload_code(device, vector[0]), upload_code(device, vector[1]), upload_code(device, vector[2])};
}

std::vector<AxisOperator> pressure_operators(const Problem& problem) {
  std::vector<AxisOperator> operators;
  operators.reserve(problem.grid.axes.size());
  for (int d = 0; d < problem.grid.dimensions(); ++d) {
    operators.push_back({.axis = problem.grid.axes[d],
                         .periodic = problem.is_periodic(d),
                         .fixed_low = problem.faces[face_of(d, false)].kind == FaceKind::pressure,
                         .fixed_high = problem.faces[face_of(d, true)].kind == FaceKind::pressure});
  }
  return operators;
}

}  // namespace millrace
