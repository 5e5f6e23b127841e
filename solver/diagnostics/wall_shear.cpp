#include "solver/diagnostics/wall_shear.hpp"

#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

template <int Dim>
std::vector<std::array<double, Dim - 1>> shear_weights(const Plan& plan, const Shell<Dim>& shell, const Ranks& ranks) {
  const Problem& problem = plan.oriented;
  std::vector<std::array<double, Dim - 1>> weights(shell.size());
  const auto is_fluid = [&](int c, Int3 at) {
    if (at[c] == shell.cells[c] - 1 && !problem.is_periodic(c)) return false;
    Int3 own{};
    for (int d = 0; d < 3; ++d) own[plan.order[d]] = at[d];
    return plan.solid == nullptr || plan.solid->mask.owner(plan.order[c], own) == 0;
  };
  for (int face = 0; face < 2 * Dim; ++face) {
    const int normal = axis_of(face);
    const double width = problem.grid.axes[normal].width(is_high(face) ? shell.cells[normal] - 1 : 0);
    for (int k = 0; k < Dim - 1 && problem.has_wall_on(face); ++k) {
      const int c = MeasureShear<double, Dim>::component(face, k);
      const Axis& axis = problem.grid.axes[c];
      double total = 0;
      for (int number = shell.first[face]; number < shell.first[face + 1]; ++number) {
        const FacePoint point = shell.point(number);
        const Int3 at = point.at + point.inward();
        if (shell.is_cut[face] || shell.on_rim(point) || !is_fluid(c, at) ||
            problem.part(problem.part_at(face, c, at)).kind != FaceKind::wall)
          continue;
        weights[number][k] =
            problem.grid.cell_volume(at) * (1 + axis.width((at[c] + 1) % axis.cells()) / axis.width(at[c]));
        total += weights[number][k];
      }
      total = ranks.total(total);
      for (int number = shell.first[face]; total > 0 && number < shell.first[face + 1]; ++number)
        weights[number][k] *= problem.density * problem.viscosity / (width * total);
    }
  }
  return weights;
}

}  // namespace

template <class T, int Dim>
WallShear<T, Dim>::WallShear(const Context<T, Dim>& context) : context_(context) {
  const Int3 order = context.plan.order;
  columns_.fill(-1);
  for (int face = 0; face < 2 * Dim; ++face) {
    const std::string name = face_names[face_of(order[axis_of(face)], is_high(face))] + std::string(".shear_");
    for (int k = 0; k < Dim - 1 && context.problem.has_wall_on(face); ++k) {
      columns_[face * (Dim - 1) + k] =
          context.history.bind(name + axis_names[order[MeasureShear<T, Dim>::component(face, k)]]);
      is_empty_ = false;
    }
  }
  if (!is_empty_)
    weights_ = context.device.upload(shear_weights(context.plan, context.boundaries.shell(), context.device.ranks()));
}

template <class T, int Dim>
void WallShear<T, Dim>::measure(Program& program, const HistoryColumns& row) const {
  if (is_empty_) return;
  const Shell<Dim>& shell = context_.boundaries.shell();
  reduce(program, "wall shear", list_of(shell.size()),
         MeasureShear<T, Dim>{context_.boundaries.velocity_ghosts(), weights_, columns_, row});
}

template class WallShear<float, 2>;
template class WallShear<float, 3>;
template class WallShear<double, 2>;
template class WallShear<double, 3>;

}  // namespace millrace
