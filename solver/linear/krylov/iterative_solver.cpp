#include "solver/linear/krylov/iterative_solver.hpp"

#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

double find_mean_weight(const Obstacles& obstacles, const Ranks& ranks) {
  const std::vector<AxisOperator>& operators = obstacles.operators;
  double volume = 0;
  bool is_fixed = obstacles.has_level;
  for_each_in(obstacles.layout.own(), [&](Int3 at) {
    const CellFlags open = obstacles(at);
    double product = open.is_fluid() ? 1 : 0;
    for (int d = 0; d < static_cast<int>(operators.size()); ++d) {
      const AxisOperator& op = operators[d];
      product *= op.axis.width(at[d]);
      is_fixed |=
          (op.fixed_low && at[d] == 0 && open.low(d)) || (op.fixed_high && at[d] == op.size() - 1 && open.high(d));
    }
    volume += product;
  });
  volume = ranks.total(volume);
  return ranks.any(is_fixed) || volume == 0 ? 0 : 1 / volume;
}

}  // namespace

template <class T, int Dim>
IterativeSolver<T, Dim>::IterativeSolver(Device& device, const Operator& laplacian, const Obstacles& obstacles,
                                         const DirectSolver<T, Dim>& direct, bool multigrid, GhostFiller<T> fill_ghosts)
    : laplacian_(laplacian),
      direct_(direct),
      fill_ghosts_(std::move(fill_ghosts)),
      mean_weight_(find_mean_weight(obstacles, device.ranks())) {
  const auto field = [&] { return device.allocate<T>(obstacles.layout.size, obstacles.layout.origin); };
  vectors_ = {field(), field(), direct.pressure(), field(), device.allocate<Iteration>(1)};
  if (multigrid) multigrid_ = std::make_unique<Multigrid<T, Dim>>(device, laplacian, obstacles, fill_ghosts_);
}

template <class T, int Dim>
void IterativeSolver<T, Dim>::record(Program& program, const Components<T>& velocity, IterationRules rules) const {
  const Layout& layout = laplacian_.geometry.layout;
  rules.unconverged = program.device().allocate<Condition>(1);
  exchange_halos(program, laplacian_.geometry, velocity[Dim - 1], {1, 1, 0});
  reduce(program, "divergence", layout, BeginIteration<T, Dim>{laplacian_, velocity, vectors_, rules});
  program.repeat_while("the pressure has not converged", rules.unconverged, [&](Program& iteration) {
    iteration.set_stage("pressure");
    if (multigrid_) {
      multigrid_->record(iteration, vectors_.residual, vectors_.preconditioned);
    } else {
      direct_.record(iteration);
    }
    reduce(iteration, "weigh residual", layout, DotResidual<T, Operator>{laplacian_, vectors_});
    for_each(iteration, "turn direction", layout, UpdateSearchDirection<T>{layout, vectors_});
    fill_ghosts_(iteration, vectors_.direction);
    reduce(iteration, "find step length", layout, FindStepLength<T, Operator>{laplacian_, vectors_, mean_weight_});
    reduce(iteration, "step, test convergence", layout, TakeStep<T, Operator>{laplacian_, vectors_, rules});
  });
  fill_ghosts_(program, vectors_.solution);
}

template class IterativeSolver<float, 2>;
template class IterativeSolver<float, 3>;
template class IterativeSolver<double, 2>;
template class IterativeSolver<double, 3>;

}  // namespace millrace
