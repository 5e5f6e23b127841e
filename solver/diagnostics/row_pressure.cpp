#include "solver/diagnostics/row_pressure.hpp"

#include "kernels/diagnostics/probes.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
RowPressure<T> find_row_pressure(Program& program, const Context<T, Dim>& context, const T* impulse) {
  const Fields<T>& f = context.fields;
  if (context.projection.is_masked()) return {f.held_pressure, f.pressure_level, nullptr};
  auto* mean = context.device.template allocate<double>(1);
  RowPressure<T> pressure{context.reported_pressure(), mean, nullptr};
  if (impulse != nullptr && context.plan.holds_pressure()) {
    pressure.values = f.held_pressure;
  } else if (impulse != nullptr) {
    pressure = {impulse, mean, member_of(member_of(f.clock, &Clock::state), &ClockState::last_dt)};
  }
  if (!context.problem.fixes_pressure())
    reduce(program, "mean pressure", f.cells(),
           MeasureMeanPressure<T, Dim>{f.geometry, f.flags, pressure.values, mean});
  return pressure;
}

template RowPressure<float> find_row_pressure(Program&, const Context<float, 2>&, const float*);
template RowPressure<float> find_row_pressure(Program&, const Context<float, 3>&, const float*);
template RowPressure<double> find_row_pressure(Program&, const Context<double, 2>&, const double*);
template RowPressure<double> find_row_pressure(Program&, const Context<double, 3>&, const double*);

}  // namespace millrace
