// The seam between the time loop and a way of taking one step.
#pragma once

#include "kernels/clock.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

/// A fused step may keep a state of its own between enter() and settle().
class Step {
 public:
  virtual ~Step() = default;

  virtual std::string name() const = 0;

  /// How many steps one pass of the loop holds. A step that allows more than one stores nothing while the clock idles.
  virtual int steps_per_pass(std::int64_t /*history_every*/) const { return 1; }

  /// Takes the ordinary velocity over.
  virtual void enter(Program& /*program*/) const {}

  /// One step, which ends by calling `tick` on the device.
  virtual void record(Program& program, const Tick& tick) const = 0;

  /// Writes the ordinary velocity, with ghosts. Steps may follow without another enter().
  virtual void settle(Program& /*program*/) const {}
};

inline std::string stage_name(int stage) { return "stage " + std::to_string(stage + 1); }

}  // namespace millrace
