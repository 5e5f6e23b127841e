#include "solver/step/boundaries.hpp"

#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/inflow_profile.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

/// Empty without flow rates. A point on the rim of a face takes the cell that it shows.
template <int Dim>
std::vector<double> lay_profiles(const Plan& plan, const Shell<Dim>& shell) {
  const Problem& problem = plan.problem();
  std::vector<double> factors;
  for (const int part : problem.openings()) {
    if (!problem.part(part).flow_rate) continue;
    factors.resize(shell.size(), 1);
    const std::map<Int3, double> profile = find_inflow_profile(problem, plan.solid.get(), part);
    for (int number = 0; number < shell.size(); ++number) {
      const FacePoint point = shell.point(number);
      if (face_of(plan.order[point.axis()], is_high(point.face)) != problem.face_of_part(part)) continue;
      Int3 cell{};
      for (int d = 0; d < Dim; ++d) {
        const int n = shell.cells[d];
        cell[plan.order[d]] = plan.oriented.is_periodic(d) ? (point.at[d] + n) % n : std::clamp(point.at[d], 0, n - 1);
      }
      if (const auto found = profile.find(cell); found != profile.end()) factors[number] = found->second;
    }
  }
  return factors;
}

}  // namespace

template <class T, int Dim>
Boundaries<T, Dim>::Boundaries(Device& device, const Plan& plan, const Fields<T>& fields)
    : plan_(plan),
      problem_(plan.oriented),
      fields_(fields),
      shell_(make_shell<Dim>(device, problem_, fields.cells())),
      profile_(device.upload(lay_profiles(plan, shell_))),
      net_outflow_(device.allocate<double>(1)),
      eddies_(device, plan, fields, shell_, profile_) {
  const Problem& problem = problem_;
  std::vector<PartCode> codes(problem.part_count());
  for (int part = 0; part < problem.part_count(); ++part)
    codes[part] = {upload_code(device, problem.part(part).velocity), problem.part(part).depends_on_time()};
  code_ = device.upload(codes);
  if (problem.has_face(FaceKind::pressure)) prepare_pressure_faces(device);
  for (int c = 0; c < Dim; ++c) {
    prescribed_[c] = device.allocate<T>(shell_.size());
    prescribed_rate_[c] = device.allocate<T>(shell_.size());
  }
}

template <class T, int Dim>
void Boundaries<T, Dim>::prepare_pressure_faces(Device& device) {
  const auto speeds = find_driven_speeds(plan_.setup, plan_.solid.get(), plan_.levels);
  std::vector<Bytecode> codes;
  std::vector<Backflow> backflow;
  const bool has_fan =
      std::any_of(problem_.zones.begin(), problem_.zones.end(), [](const Zone& zone) { return zone.fan.has_value(); });
  for (int face = 0; face < 2 * Dim; ++face) {
    codes.push_back(upload_code(device, problem_.faces[face].pressure));
    backflow.push_back(
        {speeds[face_of(plan_.order[axis_of(face)], is_high(face))], 1, {}, has_fan ? problem_.viscosity : 0});
  }
  has_stream_ = problem_.has_face(FaceKind::inflow) || std::ranges::max(speeds) > 0;
  pressure_code_ = device.upload(codes);
  face_pressures_ = device.allocate<T>(shell_.size());
  face_force_ = device.allocate<T>(shell_.size());
  backflow_ = device.upload(backflow);
}

template <class T, int Dim>
void Boundaries<T, Dim>::evaluate(Program& program) const {
  for_each(program, "boundary values", extent(),
           EvaluateFaces<T, Dim>{shell_, fields_.geometry, code_, fields_.apertures, profile_, false, prescribed_,
                                 fields_.clock, Moment::present()});
  eddies_.add(program, prescribed_, Moment::present());
}

template <class T, int Dim>
void Boundaries<T, Dim>::evaluate_changing(Program& program, Moment moment) const {
  if (!problem_.has_changing_face() || moment.is_present()) return;
  const Components<T>& values = moment.is_tendency() ? prescribed_rate_ : prescribed_;
  for_each(program, "boundary values", extent(),
           EvaluateFaces<T, Dim>{shell_, fields_.geometry, code_, fields_.apertures, profile_, true, values,
                                 fields_.clock, moment});
  eddies_.add(program, values, moment);
}

template <class T, int Dim>
BalanceFlux<T, Dim> Boundaries<T, Dim>::balance() const {
  const FluxBalance faces = flux_balance(problem_);
  return {shell_, fields_.cells(), fields_.predicted, faces.kind, faces.area, net_outflow_};
}

template <class T, int Dim>
void Boundaries<T, Dim>::set_open_faces(Program& program, Moment moment) const {
  const Fields<T>& f = fields_;
  evaluate_changing(program, moment);
  const StoredVelocities<T> velocities{f.velocity, f.predicted};
  if (face_pressures_ != nullptr && !moment.is_present())
    for_each(program, "face pressures", extent(), pressure_faces(moment, velocities));
  if (problem_.has_open_face())
    reduce(program, "open faces", extent(), open_faces(moment, velocities, f.base, f.held_pressure));
  // Bodies may divide the box, so with them each region is balanced on its own.
  if (balance().adjusted_area > 0 && problem_.bodies.empty()) for_each(program, "balance flux", extent(), balance());
}

template <class T, int Dim>
FillVelocityGhosts<T, Dim> Boundaries<T, Dim>::velocity_ghosts() const {
  FillVelocityGhosts<T, Dim> ghosts{shell_, fields_.cells(), fields_.velocity, prescribed_, backflow_, {}};
  for (int face = 0; face < 2 * Dim; ++face) {
    const Axis& axis = problem_.grid.axes[axis_of(face)];
    ghosts.viscous_speed[face] = T(2 * problem_.viscosity / axis.width(is_high(face) ? axis.cells() - 1 : 0));
  }
  return ghosts;
}

template <class T, int Dim>
void Boundaries<T, Dim>::fill_pressure_ghosts(Program& program, T* pressure) const {
  // Elsewhere the correction's gain is zero, and the ghost's value does not matter.
  if (problem_.has_face(FaceKind::periodic) || problem_.has_face(FaceKind::pressure))
    for_each(program, "pressure ghosts", extent(),
             FillPressureGhosts<T, Dim>{shell_, fields_.geometry.layout, pressure});
  exchange_halos(program, fields_.geometry, pressure);
}

/// Only the periodic ones count, and those are as the pressure's.
template <class T, int Dim>
void Boundaries<T, Dim>::fill_scalar_ghosts(Program& program, T* values, int reach) const {
  if (problem_.has_face(FaceKind::periodic))
    for_each(program, "scalar ghosts", extent(), FillPressureGhosts<T, Dim>{shell_, fields_.geometry.layout, values});
  exchange_halos(program, fields_.geometry, values, {1, reach, reach});
}

template <class T, int Dim>
void Boundaries<T, Dim>::correct_low_faces(Program& program, const T* pressure) const {
  bool any = false;
  for (int part = 0; part < problem_.part_count(); ++part)
    any |= !is_high(problem_.face_of_part(part)) && is_open(problem_.part(part).kind);
  if (!any) return;
  for_each(
      program, "correct low faces", extent(),
      CorrectLowFaces<T, Dim>{shell_, fields_.geometry, fields_.predicted, fields_.velocity, pressure, fields_.flags});
}

template <class T, int Dim>
void Boundaries<T, Dim>::fill_velocity_ghosts(Program& program) const {
  measure_backflow(StoredVelocities<T>{fields_.velocity, fields_.predicted},
                   [&](int points, const auto& functor) { reduce(program, "backflow", list_of(points), functor); });
  for_each(program, "velocity ghosts", extent(), velocity_ghosts());
  exchange_halos(program, fields_.geometry, fields_.velocity[0], {Dim, 1, 1});
}

template class Boundaries<float, 2>;
template class Boundaries<float, 3>;
template class Boundaries<double, 2>;
template class Boundaries<double, 3>;

}  // namespace millrace
