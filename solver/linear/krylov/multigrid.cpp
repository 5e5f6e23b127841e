#include "solver/linear/krylov/multigrid.hpp"

#include <numbers>

#include "solver/linear/poisson/pass.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

constexpr int sweeps = 3;  // before and after each coarse correction

/// Together the sweeps damp all eigenvalues of the Jacobi operator in its upper range evenly.
double sweep_factor(int sweep) {
  constexpr double highest = 2;
  constexpr double lowest = 0.25;
  return 2 / (highest + lowest + (highest - lowest) * std::cos(std::numbers::pi * (sweep + 0.5) / sweeps));
}

}  // namespace

template <class T, int Dim>
Multigrid<T, Dim>::Multigrid(Device& device, const MaskedLaplacian<T, Dim>& laplacian, const Obstacles& obstacles,
                             GhostFiller<T> fill_ghosts)
    : laplacian_(laplacian),
      fill_ghosts_(std::move(fill_ghosts)),
      spare_(device.allocate<T>(obstacles.layout.size, obstacles.layout.origin)) {
  const std::vector<CoarseLevel> levels = coarsen(obstacles);
  for (const CoarseLevel& level : levels) {
    const auto vector = [&] { return device.allocate<T>(level.size() + 1); };
    const GraphLaplacian<T> op{device.upload(level.first_link), device.upload(level.neighbours),
                               upload_as<T>(device, level.conductances), upload_as<T>(device, level.leaks),
                               upload_as<T>(device, level.diagonals)};
    levels_.push_back({level.size(), op, device.upload(level.parents), device.upload(level.first_child),
                       device.upload(level.children), vector(), vector(), vector()});
  }
  coarsest_inverse_ = device.upload(pseudo_inverse(levels.back()));
}

template <class T, int Dim>
void Multigrid<T, Dim>::record(Program& program, const T* right_side, T* result) const {
  cycle(program, laplacian_, laplacian_.geometry.layout.cells, right_side, result, spare_, 0);
}

/// The sweeps alternate between two arrays. Their number is odd after the first, so that one starts in the spare.
template <class T, int Dim>
template <class Operator>
void Multigrid<T, Dim>::cycle(Program& program, const Operator& op, Int3 extent, const T* right_side, T* result,
                              T* spare, std::size_t below) const {
  const std::string level = " on level " + std::to_string(below);
  T* guess = spare;
  T* other = result;
  const auto complete_guess = [&] {
    if (below == 0) fill_ghosts_(program, guess);
  };
  const auto relax = [&](int sweep) {
    complete_guess();
    for_each(program, "smooth" + level, extent,
             Relax<T, Operator, false>{op, right_side, guess, other, T(sweep_factor(sweep))});
    std::swap(guess, other);
  };
  for_each(program, "smooth" + level, extent,
           Relax<T, Operator, true>{op, right_side, nullptr, guess, T(sweep_factor(0))});
  for (int sweep = 1; sweep < sweeps; ++sweep) relax(sweep);

  if (const Level& coarse = levels_[below]; coarse.size > 0) {
    const Int3 nodes = list_of(coarse.size);
    complete_guess();
    for_each(program, "residual" + level, extent, WeightedResidual<T, Operator>{op, right_side, guess, other});
    for_each(program, "restrict", nodes, Restrict<T>{coarse.first_child, coarse.children, other, coarse.right_side});
    if (below + 1 == levels_.size()) {
      for_each(program, "solve coarsest", nodes,
               SolveCoarsest<T>{coarsest_inverse_, coarse.size, coarse.right_side, coarse.result});
    } else {
      cycle(program, coarse.op, nodes, coarse.right_side, coarse.result, coarse.spare, below + 1);
    }
    for_each(program, "prolong", extent, Prolong<T, Operator>{op, coarse.parents, coarse.result, guess});
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) relax(sweep);
}

template class Multigrid<float, 2>;
template class Multigrid<float, 3>;
template class Multigrid<double, 2>;
template class Multigrid<double, 3>;

}  // namespace millrace
