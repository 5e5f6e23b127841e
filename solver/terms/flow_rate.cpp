#include "solver/terms/flow_rate.hpp"

#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
FlowRate<T, Dim>::FlowRate(Device& device, const Problem& problem, const Fields<T>& fields)
    : problem_(problem), fields_(fields) {
  const Layout& layout = fields.geometry.layout;
  for (int c = 0; c < Dim; ++c) {
    if (problem.bulk_velocity[c] && !problem.bodies.empty())
      potentials_[c] = device.allocate<T>(layout.size, layout.origin);
  }
}

template <class T, int Dim>
void FlowRate<T, Dim>::measure(Program& program, const T* phi, Triple* mean) const {
  for (int c = 0; c < Dim; ++c) {
    if (!problem_.bulk_velocity[c]) continue;
    const auto record = [&](auto has_bodies) {
      reduce(program, "bulk velocity", fields_.geometry.layout,
             MeasureMean<T, Dim, decltype(has_bodies)::value>{fields_.geometry, c, fields_.predicted[c], fields_.flags,
                                                              phi, problem_.grid.volume(),
                                                              mean == nullptr ? nullptr : mean->data() + c});
    };
    problem_.bodies.empty() ? record(std::false_type{}) : record(std::true_type{});
  }
}

template <class T, int Dim>
void FlowRate<T, Dim>::find_responses(Program& prepare, const std::function<void()>& solve, const T* phi,
                                      const double* mean) const {
  const Layout& layout = fields_.geometry.layout;
  for (int j = 0; j < Dim; ++j) {
    if (!problem_.bulk_velocity[j]) continue;
    for_each(prepare, "unit flow", layout, SetUnitFlow<T, Dim>{layout, fields_.flags, j, fields_.predicted});
    solve();
    for_each(prepare, "keep potential", layout, CopyLessMean<T>{layout, phi, mean, potentials_[j]});
    measure(prepare, phi, fields_.gradient == nullptr ? nullptr : fields_.gradient->response.data() + j);
  }
}

template <class T, int Dim>
void FlowRate<T, Dim>::hold(Program& program, int stage, T* phi) const {
  if (!problem_.holds_bulk_velocity()) return;
  const Fields<T>& f = fields_;
  // In base form the shift is a share of a stage's R. With a held pressure it corrects a held acceleration.
  const bool is_base_form = stage >= 0 && f.held_pressure == nullptr;
  const double base_share = is_base_form && stage == 0 ? wray::base_weight / wray::weight(0) : 0;
  ChooseShift choice{f.gradient, {}, 0, stage == tendency ? 1.0 : 0.0, nullptr};
  if (stage >= 0) choice = {f.gradient, {}, 1, 1 / wray::span(stage), f.clock};
  if (is_base_form)
    choice = {f.gradient, {}, stage == 0 ? 0.0 : 1.0, stage == wray::stages - 1 ? 1 : base_share, f.clock};
  for (int c = 0; c < Dim && stage != tendency; ++c) choice.target[c] = problem_.bulk_velocity[c].value_or(0);

  measure(program, phi, member_of(f.gradient, &MeanPressureGradient::mean));
  once(program, "choose shift", choice);
  for (int c = 0; c < Dim; ++c) {
    if (!problem_.bulk_velocity[c]) continue;
    for_each(
        program, "shift", f.geometry.layout,
        AddShift<T>{f.geometry.layout, f.gradient == nullptr ? nullptr : f.gradient->shift.data() + c, f.predicted[c],
                    base_share != 0 ? f.base[c] : nullptr, T(base_share), f.flags, potentials_[c], phi, c});
  }
}

template class FlowRate<float, 2>;
template class FlowRate<float, 3>;
template class FlowRate<double, 2>;
template class FlowRate<double, 3>;

}  // namespace millrace
