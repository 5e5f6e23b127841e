// The time scheme, and the moments at which the operations of a step are recorded.
#pragma once

#include <type_traits>

#include "kernels/portable.hpp"

namespace millrace {

/// Wray's three-stage Runge-Kutta scheme in base form, with R the momentum tendency and P the projection:
///   u1 = P(u0 + 8/15 dt R(u0)),   base = u0 + 1/4 dt R(u0)
///   u2 = P(base + 5/12 dt R(u1))
///   u3 = P(base + 3/4 dt R(u2))
namespace wray {

constexpr int stages = 3;
constexpr double base_weight = 1.0 / 4;

MILLRACE_HD constexpr double weight(int stage) {
  if (stage == 0) return 8.0 / 15;
  return stage == 1 ? 5.0 / 12 : 3.0 / 4;
}

/// The fraction of the step that a stage's result has reached.
MILLRACE_HD constexpr double reach(int stage) { return stage == 0 ? weight(0) : base_weight + weight(stage); }

/// One value's unprojected result, from its change dt R. Stage 0 writes `base`; the others read it.
template <class T>
MILLRACE_HD T advance(int stage, T value, T change, T& base) {
  if (stage != 0) return base + T(weight(stage)) * change;
  base = value + T(base_weight) * change;
  return value + T(weight(0)) * change;
}

/// In incremental form each stage starts from the one before: u + dt (weight R + zeta R_before), over this share of the
/// step.
MILLRACE_HD constexpr double span(int stage) { return reach(stage) - (stage == 0 ? 0 : reach(stage - 1)); }

/// The next stage's zeta.
MILLRACE_HD constexpr double carried_weight(int stage) {
  return stage == stages - 1 ? 0 : span(stage + 1) - weight(stage + 1);
}

/// What the stage's R counts for in the whole step.
MILLRACE_HD constexpr double final_weight(int stage) { return weight(stage) + carried_weight(stage); }

/// advance() in that form. `carried` is dt zeta R_before, which stage 0 does not read.
template <class T>
MILLRACE_HD T advance_from_last(int stage, T value, T change, T& carried) {
  const T result = value + T(weight(stage)) * change + (stage == 0 ? 0 : carried);
  // The new value depends on the old, since on a GPU a store that overtakes a load of its own address is slow.
  carried = T(carried_weight(stage)) * change + (stage == 1 ? 0 * carried : 0);
  return result;
}

/// A stage's numbers, for a kernel that serves all stages and cannot afford to choose among them.
template <class T>
struct Weights {
  T own, of_carried, to_carry, span;

  static constexpr Weights of(int stage) {
    return {T(weight(stage)), T(stage == 0 ? 0 : 1), T(carried_weight(stage)), T(wray::span(stage))};
  }

  /// As the function of that name. In stage 0, `carried` may be any finite number.
  MILLRACE_HD T advance_from_last(T value, T change, T& carried) const {
    const T result = value + own * change + of_carried * carried;
    carried = to_carry * change + 0 * carried;
    return result;
  }
};

/// Recovers u0 from stage 0's two results, which spares the fused steps a copy of it.
template <class T>
MILLRACE_HD T starting_value(T unprojected, T base) {
  return base + T(base_weight / (weight(0) - base_weight)) * (base - unprojected);
}

}  // namespace wray

/// What an operation computes: a Runge-Kutta stage, the state at the clock's time, or that state's tendency du/dt.
class Moment {
 public:
  MILLRACE_HD static constexpr Moment of_stage(int stage) { return Moment(stage); }
  /// At a start, or on a resume.
  MILLRACE_HD static constexpr Moment present() { return Moment(present_code); }
  MILLRACE_HD static constexpr Moment tendency() { return Moment(tendency_code); }

  MILLRACE_HD constexpr bool is_stage() const { return code_ >= 0; }
  MILLRACE_HD constexpr bool is_present() const { return code_ == present_code; }
  MILLRACE_HD constexpr bool is_tendency() const { return code_ == tendency_code; }
  MILLRACE_HD constexpr bool is_first_stage() const { return code_ == 0; }
  MILLRACE_HD constexpr bool is_last_stage() const { return code_ == wray::stages - 1; }
  /// Whether no later stage of the same step follows.
  MILLRACE_HD constexpr bool ends_step() const { return !is_stage() || is_last_stage(); }
  /// From 0. It is negative outside a step.
  MILLRACE_HD constexpr int stage() const { return code_; }

 private:
  static constexpr int present_code = -1;
  static constexpr int tendency_code = -2;

  MILLRACE_HD constexpr explicit Moment(int code) : code_(code) {}

  int code_;
};

constexpr std::array<Moment, wray::stages> rk3_stages{Moment::of_stage(0), Moment::of_stage(1), Moment::of_stage(2)};

/// Calls `body` with the stage's number as a constant, for kernels that are compiled for each stage.
template <class Body>
void with_stage_number(Moment moment, const Body& body) {
  if (moment.is_first_stage()) return body(std::integral_constant<int, 0>{});
  if (moment.is_last_stage()) return body(std::integral_constant<int, 2>{});
  body(std::integral_constant<int, 1>{});
}

}  // namespace millrace
