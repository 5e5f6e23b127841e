// Solves (1 + b E + b K) x = r for implicit diffusion among bodies or patches. K ties each point to its free
// neighbours, and the diagonal E to the walls.
//
// Divided by 1 + b E, the matrix has its eigenvalues between 1 and 1 + b max K, so Chebyshev's iteration needs no sums,
// and its count is known at the start. One of its roots is put on 1, which makes it conserve what the equation does.
#pragma once

#include "kernels/momentum.hpp"
#include "kernels/openings.hpp"

namespace millrace {

struct Sweeps {
  double spread;                   ///< b
  double damping;                  ///< 2 / (highest + lowest)
  double ratio_square;             ///< of (highest - lowest) / (highest + lowest)
  std::array<double, 2> momentum;  ///< of the next two sweeps
  int pairs_left;

  MILLRACE_HD double after(double last) const { return 1 / (1 - ratio_square * last / 4); }
};

struct PlanSweeps {
  Sweeps* sweeps;
  Condition* goes_on;
  Spread spread;
  double fastest;  ///< max K
  double tolerance;

  MILLRACE_HD void operator()() const {
    constexpr double most_pairs = 1e6;
    constexpr double quarter_pi = 0.7853981633974483;
    Sweeps plan{};
    plan.spread = spread();
    const double stiffness = plan.spread * fastest;
    const double wanted = std::ceil(std::acosh(1 / tolerance) / std::acosh(1 + 2 / stiffness) / 2);
    plan.pairs_left = wanted > 1 ? static_cast<int>(smaller(wanted, most_pairs)) : 1;
    const double cosine = std::cos(quarter_pi / plan.pairs_left);
    const double half_range = stiffness / (1 + cosine);
    plan.damping = 1 / (1 + cosine * half_range);
    plan.ratio_square = half_range * plan.damping * half_range * plan.damping;
    plan.momentum = {1, plan.after(2)};
    *sweeps = plan;
    goes_on->set(true);
  }
};

struct CountSweeps {
  Sweeps* sweeps;
  Condition* goes_on;

  MILLRACE_HD void operator()() const {
    const double next = sweeps->after(sweeps->momentum[1]);
    sweeps->momentum = {next, sweeps->after(next)};
    goes_on->set(--sweeps->pairs_left > 0);
  }
};

/// Of one scalar, or of the velocity's components. Each array holds its fields `layout.size` apart.
template <class T, int Dim, int Fields>
struct Sweep {
  Geometry<T> geometry;
  const Openings* ties;  ///< a side is open if K ties the point to that neighbour
  const T* excess;       ///< E
  const T* right_side;
  const T* last;
  T* next;  ///< holds the iterate before the last
  const Sweeps* sweeps;
  int parity;

  MILLRACE_HD void operator()(Int3 at) const {
    std::array<T, 3> results;
    const Offset here = geometry.layout(at);
    for_axes<3>([&](int i) {
      if (i < Fields) results[i] = swept(Fields == 1 ? -1 : i, at, i * geometry.layout.size);
    });
    for_axes<3>([&](int i) {
      if (i < Fields) next[here + i * geometry.layout.size] = results[i];
    });
  }

  MILLRACE_HD T swept(int c, Int3 at, Offset field) const {
    const Layout& layout = geometry.layout;
    const Offset here = field + layout(at);
    const LocalSpacing<T> spacing{geometry, at};
    const Openings tied = ties[here];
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
      pull += inverse_length(c, d, spacing) * ((tied.low(d) ? low : 0) + (tied.high(d) ? high : 0));
    });
    const T spread = T(sweeps->spread);
    const T momentum = T(sweeps->momentum[parity]);
    const T relaxed = (right_side[here] + spread * pull) / (1 + spread * excess[here]);
    return momentum * (own + T(sweeps->damping) * (relaxed - own)) + (1 - momentum) * next[here];
  }
};

/// Leaves zeros for the next solve to start from.
template <class T>
struct AddSwept {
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
