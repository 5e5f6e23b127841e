// Solves (1 + b E + b K) x = r for implicit diffusion among bodies or patches. K ties each point to its free
// neighbours, and the diagonal E to the walls.
//
// Divided by 1 + b E, the matrix has its eigenvalues between 1 and 1 + b max K, so Chebyshev's iteration needs no sums,
// and its count is known at the start. One of its roots is put on 1, which makes it conserve what the equation does.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/momentum.hpp"

namespace millrace {

struct ChebyshevState {
  double spread;                   ///< b
  double damping;                  ///< 2 / (highest + lowest)
  double ratio_square;             ///< of (highest - lowest) / (highest + lowest)
  std::array<double, 2> momentum;  ///< of the next two sweeps
  int pairs_left;

  MILLRACE_HD double after(double last) const { return 1 / (1 - ratio_square * last / 4); }
};

struct PlanChebyshev {
  ChebyshevState* state;
  Condition* goes_on;
  Spread spread;
  double fastest;  ///< max K
  double tolerance;

  MILLRACE_HD void operator()() const {
    constexpr double most_pairs = 1e6;
    constexpr double quarter_pi = 0.7853981633974483;
    ChebyshevState plan{};
    plan.spread = spread();
    const double stiffness = plan.spread * fastest;
    const double wanted = std::ceil(std::acosh(1 / tolerance) / std::acosh(1 + 2 / stiffness) / 2);
    plan.pairs_left = wanted > 1 ? static_cast<int>(smaller(wanted, most_pairs)) : 1;
    const double cosine = std::cos(quarter_pi / plan.pairs_left);
    const double half_range = stiffness / (1 + cosine);
    plan.damping = 1 / (1 + cosine * half_range);
    plan.ratio_square = half_range * plan.damping * half_range * plan.damping;
    plan.momentum = {1, plan.after(2)};
    *state = plan;
    goes_on->set(true);
  }
};

struct CountChebyshev {
  ChebyshevState* state;
  Condition* goes_on;

  MILLRACE_HD void operator()() const {
    const double next = state->after(state->momentum[1]);
    state->momentum = {next, state->after(next)};
    goes_on->set(--state->pairs_left > 0);
  }
};

/// Of one scalar, or of the velocity's components. Each array holds its fields `layout.size` apart.
template <class T, int Dim, int Fields>
struct ChebyshevStep {
  Geometry<T> geometry;
  const CellFlags* neighbours;  ///< a side is open if K ties the point to that neighbour
  const T* diagonal;            ///< E
  const T* right_side;
  const T* last;
  T* next;  ///< holds the iterate before the last
  const ChebyshevState* state;
  int parity;

  MILLRACE_HD void operator()(Int3 at) const {
    std::array<T, 3> results;
    const Offset here = geometry.layout(at);
    for_axes<3>([&](int i) {
      if (i < Fields) results[i] = relaxed_value(Fields == 1 ? -1 : i, at, i * geometry.layout.size);
    });
    for_axes<3>([&](int i) {
      if (i < Fields) next[here + i * geometry.layout.size] = results[i];
    });
  }

  MILLRACE_HD T relaxed_value(int c, Int3 at, Offset field) const {
    const Layout& layout = geometry.layout;
    const Offset here = field + layout(at);
    const LocalSpacing<T> spacing{geometry, at};
    const CellFlags linked = neighbours[here];
    const T own = last[here];
    T pull = 0;
    for_axes<Dim>([&](int d) {
      // The indices wrap, since there are halos but no ghosts. Loading both candidates keeps a CPU's row free of
      // gathers.
      const Offset step = layout.stride(d);
      const Offset first = d == 0 ? field + layout({0, at[1], at[2]}) : here - at[d] * step;
      const int end = layout.cells[d] - 1;
      const auto neighbour = [&](bool wraps, Offset wrapped, Offset plain) {
        if (d > 0) return last[wraps && geometry.axes[d].wraps ? wrapped : plain];
        const T far = last[wrapped];
        const T near = last[plain];
        return wraps ? far : near;
      };
      const T low = closeness(c, d, -1, spacing) * (neighbour(at[d] == 0, first + end * step, here - step) - own);
      const T high = closeness(c, d, 0, spacing) * (neighbour(at[d] == end, first, here + step) - own);
      pull += inverse_length(c, d, spacing) * ((linked.low(d) ? low : 0) + (linked.high(d) ? high : 0));
    });
    const T spread = T(state->spread);
    const T momentum = T(state->momentum[parity]);
    const T relaxed = (right_side[here] + spread * pull) / (1 + spread * diagonal[here]);
    return momentum * (own + T(state->damping) * (relaxed - own)) + (1 - momentum) * next[here];
  }
};

/// Leaves zeros for the next solve to start from.
template <class T>
struct AddIterated {
  Layout layout;
  int fields;
  const T* before;
  T* solution;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    for_axes<3>([&](int i) {
      if (i >= fields) return;
      const Offset here = layout(at) + i * layout.size;
      const T change = solution[here];
      result[here] = before[here] + change;
      solution[here] = 0 * change;  // on a GPU, a store that overtakes a load of its own address is slow
    });
  }
};

}  // namespace millrace
