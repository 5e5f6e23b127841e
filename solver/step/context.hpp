// The incompressible Navier-Stokes equations without their terms: what each term is given to work with.
#pragma once

#include "solver/state/history_table.hpp"
#include "solver/state/registry.hpp"
#include "solver/step/momentum.hpp"

namespace millrace {

template <class T, int Dim>
struct Context {
  /// Allocates the velocity and the pressure, and declares them as state.
  Context(Program& preparation, const Plan& run_plan, StateRegistry& registry, HistoryTable& table);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Allocates the cell flags, which forces read. Every term calls it as it is made.
  void need_flags();
  T* allocate_field() const { return device.allocate<T>(fields.cells().size, fields.cells().origin); }
  /// The solver's name for an axis of the case.
  int solver_axis(int axis) const { return static_cast<int>(std::ranges::find(plan.order, axis) - plan.order.begin()); }
  /// The array that holds the pressure to report, once that has been found.
  T* reported_pressure() const { return projection.is_masked() ? fields.held_pressure : projection.phi(); }

  Program& prepare;  ///< gets the kernels that must run once first
  Device& device;
  const Plan& plan;
  const Problem& problem;  ///< in the solver's order of axes
  StateRegistry& state;
  HistoryTable& history;

  Fields<T> fields;
  const Boundaries<T, Dim> boundaries;
  const Projection<T, Dim> projection;
  const Momentum<T, Dim> momentum;

 private:
  bool has_flags_ = plan.holds_pressure();
};

}  // namespace millrace
