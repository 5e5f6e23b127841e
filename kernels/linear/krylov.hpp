// Preconditioned conjugate gradients for D m G phi = D u*, where m closes the solid faces.
//
// The operator and both preconditioners are symmetric in the product that weighs cells by their volumes.
// The residual is the divergence that correcting with the present phi would leave.
#pragma once

#include <limits>

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/projection.hpp"

namespace millrace {

/// The numbers that a step among bodies leaves, which a checkpoint holds too.
namespace body_record {
constexpr int iterations = 0;   ///< the most of any stage in the last step
constexpr int unconverged = 1;  ///< solves so far that ran out of iterations
constexpr int loads = 2;        ///< from here on, each body's kinematic force and moment
}  // namespace body_record

/// Rounding leaves about this much divergence in a velocity. No iteration can remove its constant part, and one that
/// keeps trying blows up.
template <class T>
constexpr double least_tolerance = 0.8 * std::numeric_limits<T>::epsilon();

/// D m G. Its argument needs filled ghosts.
template <class T, int Dim>
struct MaskedLaplacian {
  Geometry<T> geometry;
  const CellFlags* flags;

  MILLRACE_HD Offset index(Int3 at) const { return geometry.layout(at); }
  MILLRACE_HD T weight(Int3 at) const { return geometry.template cell_volume<Dim>(at); }

  MILLRACE_HD T operator()(const T* x, Int3 at) const {
    const Offset here = index(at);
    return sum_over_links(at, [&](int d, int side) { return x[here + side * geometry.layout.stride(d)] - x[here]; });
  }

  /// Zero in a cell without a pressure.
  MILLRACE_HD T diagonal(Int3 at) const {
    return sum_over_links(at, [](int, int) { return T(-1); });
  }

  template <class Term>
  MILLRACE_HD T sum_over_links(Int3 at, const Term& term) const {
    const CellFlags open = flags[index(at)];
    T sum = 0;
    for_axes<Dim>([&](int d) {
      const AxisTables<T>& axis = geometry.axes[d];
      const T low = axis.gain[at[d] - 1] * term(d, -1);
      const T high = axis.gain[at[d]] * term(d, 1);
      sum += axis.inverse_width[at[d]] * ((open.low(d) ? low : 0) + (open.high(d) ? high : 0));
    });
    return sum;
  }
};

/// The scalars of the iteration.
struct Iteration {
  double target;   ///< for the largest residual
  double floor;    ///< the same for the least tolerance
  double least;    ///< of the largest residuals so far
  double product;  ///< of the residual and its preconditioned self
  double beta;
  double alpha;
  double mean;  ///< of phi over the fluid; 0 if a face fixes the pressure
  int count;
  MaxNorm change;  ///< the largest dt |R| of this step, which the momentum kernels raise
};

template <class T>
struct KrylovVectors {
  T* solution;
  T* residual;
  T* preconditioned;  ///< a preconditioner finds a copy of the residual here, and leaves its result
  T* direction;
  Iteration* state;
};

struct IterationRules {
  double tolerance;  ///< on the divergence, per unit of velocity; 0 for a fixed count
  double least_tolerance;
  int most;
  Moment moment;
  double* record;
  Condition* unconverged;
};

struct Largest {
  double residual = 0;
  double velocity = 0;

  MILLRACE_HD void merge(const Largest& other) {
    residual = larger(residual, other.residual);
    velocity = larger(velocity, other.velocity);
  }
};

/// Starts from phi = 0. One iteration follows unless there is no divergence at all.
template <class T, int Dim>
struct BeginIteration {
  using Value = Largest;

  MaskedLaplacian<T, Dim> laplacian;
  Components<T> velocity;
  KrylovVectors<T> vectors;
  IterationRules rules;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = laplacian.index(at);
    const FaceVelocity<T> u{velocity, laplacian.geometry, at};
    const T outflow = divergence<Dim, T>(u, LocalSpacing<T>{laplacian.geometry, at});
    T fastest = 0;
    for_axes<Dim>([&](int c) { fastest = larger(fastest, larger(std::fabs(u(c)), std::fabs(u(c, along(c, -1))))); });
    const T residual = laplacian.flags[here].is_active() ? outflow : 0;
    vectors.solution[here] = 0;
    vectors.residual[here] = vectors.preconditioned[here] = residual;
    return {std::fabs(residual), fastest};
  }

  MILLRACE_HD void finish(const Value& largest) const {
    Iteration& state = *vectors.state;
    const double speed = larger(largest.velocity, from_max_norm(state.change));
    state.floor = rules.least_tolerance * speed;
    state.target = larger(rules.tolerance * speed, state.floor);
    state.least = largest.residual;
    state.mean = 0;
    state.count = 0;
    if (rules.moment.ends_step()) state.change = 0;
    if (!rules.moment.is_stage() || rules.moment.is_first_stage()) rules.record[body_record::iterations] = 0;
    rules.unconverged->set(largest.residual > 0);
  }
};

template <class T, class Operator>
struct DotResidual {
  Operator op;
  KrylovVectors<T> vectors;

  using Value = Sum;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = op.index(at);
    return {double{op.weight(at) * vectors.residual[here]} * vectors.preconditioned[here]};
  }

  MILLRACE_HD void finish(const Value& total) const {
    Iteration& state = *vectors.state;
    state.beta = state.count == 0 || state.product == 0 ? 0 : total.value / state.product;
    state.product = total.value;
  }
};

template <class T>
struct UpdateSearchDirection {
  Layout layout;
  KrylovVectors<T> vectors;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(at);
    const T beta = T(vectors.state->beta);
    const T kept = beta * vectors.direction[here];
    vectors.direction[here] = vectors.preconditioned[here] + (beta == 0 ? 0 : kept);  // nothing of an earlier solve
  }
};

template <class T, class Operator>
struct FindStepLength {
  Operator op;
  KrylovVectors<T> vectors;
  double mean_weight;  ///< 1 / the fluid's volume, or 0 to leave the mean alone

  struct Value {
    double curvature = 0;
    double sum = 0;

    MILLRACE_HD void merge(const Value& other) {
      curvature += other.curvature;
      sum += other.sum;
    }
  };

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = op.index(at);
    const double weighted = double{op.weight(at)} * vectors.direction[here];
    return {weighted * op(vectors.direction, at), op.flags[here].is_fluid() ? weighted : 0};
  }

  MILLRACE_HD void finish(const Value& total) const {
    Iteration& state = *vectors.state;
    state.alpha = total.curvature < 0 ? state.product / total.curvature : 0;
    state.mean += state.alpha * total.sum * mean_weight;
  }
};

/// Decides whether the iteration goes on.
template <class T, class Operator>
struct TakeStep {
  using Value = Largest;

  Operator op;
  KrylovVectors<T> vectors;
  IterationRules rules;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = op.index(at);
    const T alpha = T(vectors.state->alpha);
    const T solution = vectors.solution[here] + alpha * vectors.direction[here];
    const T residual = vectors.residual[here] - alpha * op(vectors.direction, at);
    vectors.solution[here] = solution;
    vectors.residual[here] = vectors.preconditioned[here] = residual;
    return {std::fabs(residual), 0};
  }

  MILLRACE_HD void finish(const Value& largest) const {
    constexpr double near_floor = 1000;
    constexpr double rebound = 30;  // a sound iteration's largest residual wavers by less
    Iteration& state = *vectors.state;
    const bool converged = largest.residual <= state.target;
    const bool has_stalled = state.least < near_floor * state.floor && !(largest.residual < rebound * state.least);
    const bool goes_on = ++state.count < rules.most && !converged && !has_stalled && state.alpha != 0;
    state.least = smaller(state.least, largest.residual);
    double& most = rules.record[body_record::iterations];
    most = larger<double>(most, state.count);
    if (!goes_on && !converged && rules.tolerance > 0) ++rules.record[body_record::unconverged];
    rules.unconverged->set(goes_on);
  }
};

}  // namespace millrace
