#include "solver/step/implicit_viscosity.hpp"

#include "kernels/step/implicit.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

std::vector<std::vector<AxisOperator>> velocity_operators(const Problem& problem) {
  const int dimensions = problem.grid.dimensions();
  std::vector<std::vector<AxisOperator>> operators(dimensions, pressure_operators(problem));
  for (int c = 0; c < dimensions; ++c) {
    for (int d = 0; d < dimensions; ++d) {
      const auto is_fixed = [&](bool high) {
        const FaceKind kind = problem.faces[face_of(d, high)].kind;
        return c == d ? kind != FaceKind::periodic && kind != FaceKind::pressure : is_prescribed(kind);
      };
      operators[c][d].fixed_low = is_fixed(false);
      operators[c][d].fixed_high = is_fixed(true);
      operators[c][d].on_faces = c == d;
    }
  }
  return operators;
}

}  // namespace

template <class T, int Dim>
ImplicitViscosity<T, Dim>::ImplicitViscosity(Device& device, const Plan& plan, const Fields<T>& fields,
                                             const Boundaries<T, Dim>& boundaries, T* spare)
    : plan_(plan),
      problem_(plan.oriented),
      fields_(fields),
      boundaries_(boundaries),
      set_aside_(device.allocate<T>(boundaries.shell().size())) {
  helmholtz_ = plan.is_irregular()
                   ? make_chebyshev_helmholtz(device, fields.geometry, problem_.grid,
                                              device.traits().real ? find_viscous_matrix(plan, fields.cells())
                                                                   : DiffusionMatrix{Dim, {}, {}},
                                              plan.diffusion_tolerance())
                   : make_direct_helmholtz(device, fields.geometry, velocity_operators(problem_),
                                           plan.diffusion.only_axis >= 0, plan.is_tuned(), spare);
}

template <class T, int Dim>
void ImplicitViscosity<T, Dim>::predict(Program& program, Moment moment) const {
  const Fields<T>& f = fields_;
  const auto momentum = [&](auto number) {
    return PredictChange<T, Dim, decltype(number)::value>{f.geometry,
                                                          f.flags,
                                                          f.velocity,
                                                          f.predicted,
                                                          f.base,
                                                          f.held_pressure,
                                                          f.gradient,
                                                          f.clock,
                                                          plan_.split<T>(problem_.viscosity, false),
                                                          plan_.split<T>(problem_.viscosity, true)};
  };
  helmholtz_->prepare(program, spread(moment, problem_.viscosity));
  with_stage_number(moment, [&](auto number) {
    if constexpr (decltype(number)::value == wray::stages - 1) {
      for_each(program, "momentum", cells(), momentum(number), member_of(f.clock, &Clock::max_cfl_rate));
    } else {
      for_each(program, "momentum", cells(), momentum(number));
    }
  });
}

template <class T, int Dim>
void ImplicitViscosity<T, Dim>::solve(Program& program, Moment moment) const {
  const Fields<T>& f = fields_;
  const Shell<Dim>& shell = boundaries_.shell();

  for (int face = 0; face < 2 * Dim; ++face) {
    bool changes = false;
    for (int part = 0; part < problem_.part_count(); ++part) {
      const Face& condition = problem_.part(part);
      changes |= problem_.face_of_part(part) == face && (is_open(condition.kind) || condition.depends_on_time());
    }
    if (!changes) continue;
    for_each(program, "change on a face", list_of(shell.first[face + 1] - shell.first[face]),
             AddFaceChange<T, Dim>{shell, f.geometry, face, f.flags, f.velocity, f.predicted, boundaries_.prescribed(),
                                   set_aside_,
                                   spread(moment, plan_.split<double>(problem_.viscosity, true)[axis_of(face)])});
  }
  helmholtz_->solve(program, spread(moment, problem_.viscosity), f.predicted[0], f.velocity[0]);
  for_each(program, "restore faces", list_of(shell.size()),
           RestoreFaces<T, Dim>{shell, f.geometry, f.flags, f.velocity, f.predicted, set_aside_, f.held_pressure,
                                boundaries_.face_pressures(), spread(moment, problem_.viscosity),
                                T(wray::span(moment.stage()))});
}

template <class T, int Dim>
void ImplicitViscosity<T, Dim>::correct(Program& program, const Components<T>& result,
                                        const PressureIncrement<T>& increment) const {
  const Fields<T>& f = fields_;
  const Moment moment = increment.moment;
  // Beside a pressure face the whole term in L phi would overshoot.
  const double share = problem_.has_face(FaceKind::pressure) ? 0.5 : 1;
  const auto softening = plan_.split<T>(moment.is_stage() ? share * problem_.viscosity : 0, true);
  if (moment.is_first_stage()) {
    for_each(program, "correct", cells(),
             CorrectAfterDiffusion<T, Dim, true>{
                 {f.geometry, f.flags, f.predicted, result, increment, f.held_pressure}, softening, spread(moment, 0)},
             member_of(f.clock, &Clock::max_change));
  } else {
    for_each(program, "correct", cells(),
             CorrectAfterDiffusion<T, Dim, false>{
                 {f.geometry, f.flags, f.predicted, result, increment, f.held_pressure}, softening, spread(moment, 0)});
  }
}

template class ImplicitViscosity<float, 2>;
template class ImplicitViscosity<float, 3>;
template class ImplicitViscosity<double, 2>;
template class ImplicitViscosity<double, 3>;

}  // namespace millrace
