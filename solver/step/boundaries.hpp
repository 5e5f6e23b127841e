// Records the boundary conditions. What a case does not use is not recorded.
#pragma once

#include "kernels/step/expressions.hpp"
#include "kernels/step/open_faces.hpp"
#include "solver/case/case.hpp"
#include "solver/runtime/program.hpp"
#include "solver/state/fields.hpp"

namespace millrace {

template <class T, int Dim>
class Boundaries {
 public:
  Boundaries(Device& device, const Problem& problem, const Fields<T>& fields);

  /// Evaluates all prescribed velocities at the clock's time.
  void evaluate(Program& program) const;

  /// Completes `predicted` on the box, and balances the flux through it.
  void set_open_faces(Program& program, Moment moment) const;

  // Its parts, for the tiled step.
  void evaluate_changing(Program& program, Moment moment) const;
  template <class Velocities>
  SetOpenFaces<T, Dim, Velocities> open_faces(Moment moment, const Velocities& velocities,
                                              const Components<T>& base) const {
    return {shell_,
            fields_.geometry,
            velocities,
            base,
            moment.is_tendency() ? prescribed_rate_ : prescribed_,
            face_pressures(),
            fields_.viscosity,
            face_force_,
            fields_.held_pressure,
            fields_.clock,
            moment,
            net_outflow_};
  }
  BalanceFlux<T, Dim> balance() const;

  void fill_pressure_ghosts(Program& program, T* pressure) const;
  /// `reach` is that of the scalar's stencil.
  void fill_scalar_ghosts(Program& program, T* values, int reach) const;
  void correct_low_faces(Program& program, const T* pressure) const;
  void fill_velocity_ghosts(Program& program) const;

  /// Kinematic, on each pressure face.
  std::array<T, face_count> face_pressures() const;
  /// See AddFaceForce.
  T* face_force() const { return face_force_; }
  const Shell<Dim>& shell() const { return shell_; }
  const Components<T>& prescribed() const { return prescribed_; }

 private:
  Int3 extent() const { return {shell_.size(), 1, 1}; }

  const Problem& problem_;
  const Fields<T>& fields_;
  Shell<Dim> shell_;
  const PartCode* code_;
  Components<T> prescribed_{};
  Components<T> prescribed_rate_{};
  T* face_force_ = nullptr;
  double* net_outflow_;
};

/// The faces that take up a net flux, and their area. It is zero if a pressure face makes that needless.
struct FluxBalance {
  FaceKind kind;
  double area;
};

inline FluxBalance flux_balance(const Problem& problem) {
  FluxBalance balance{problem.has_face(FaceKind::outflow) ? FaceKind::outflow : FaceKind::inflow, 0};
  for (int part = 0; part < problem.part_count() && !problem.has_face(FaceKind::pressure); ++part) {
    if (problem.part(part).kind == balance.kind) balance.area += problem.part_area(part);
  }
  return balance;
}

}  // namespace millrace
