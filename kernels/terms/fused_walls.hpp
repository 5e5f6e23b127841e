// The bodies in a fused step: the walls of immersed.hpp and the forces of loads.hpp, point by point, for a velocity
// that is held in any way. The stages sum the forces of the flow, and the pressure's are added as the step is left.
#pragma once

#include "kernels/terms/loads.hpp"

namespace millrace {

/// A fluid point with cut links or an aperture, or a solid one that the fluid's stencil reads.
struct SurfaceFace {
  ContactPoint point;  ///< a fluid one has no sides
  int first_link, end_link;
  int force;     ///< of the contact, or of the first link
  int value;     ///< of a solid point, among the surface values; -1 for zero
  int aperture;  ///< as Apertures has it, of a point that a modelled wall cuts; else 0

  MILLRACE_HD bool is_fluid() const { return end_link > first_link || aperture > 0; }
};

template <class T>
struct FusedWalls {
  const SurfaceFace* faces;  ///< row by row, and within a row component by component
  int count;
  const int* first_face;  ///< in 2D: of component c in row j at 2 (j + 1) + c, and one more
  const CutLink<T>* links;
  const T* values;
  double* fluxes;  ///< the forces without the pressure's
  T viscosity;
  bool balances_regions;  ///< in place of the box

  /// The point's u*, from what it would be without the bodies. `u` is the velocity around it as the stage starts.
  template <class Velocity>
  MILLRACE_HD T impose(const SurfaceFace& face, T predicted, const Velocity& u, int stage, T dt) const {
    if (!face.is_fluid()) return face.value >= 0 ? values[face.value] : 0;
    return pulled_to_walls(predicted, T(wray::span(stage)) * viscosity * dt, links, values, face.first_link,
                           face.end_link, [&](const CutLink<T>& link) { return u(face.point.c, link.step()); });
  }

  /// The same beside a modelled wall: see WeighCutFaces.
  MILLRACE_HD static T weigh(const SurfaceFace& face, T predicted, T before) {
    return before + mobility(T(face.aperture) / Apertures::whole) * (predicted - before);
  }

  /// Adds the stage's share, given that u*.
  template <int Dim, class Velocity>
  MILLRACE_HD void note_forces(const Geometry<T>& geometry, const SurfaceFace& face, T imposed, const Velocity& u,
                               int stage) const {
    const ForceShare share = ForceShare::of(Moment::of_stage(stage));
    if (face.point.sides != 0)
      share.add(fluxes[face.force], share.of_flux * face.point.flow_force<Dim>(geometry, u, viscosity));
    for (int i = face.first_link; i < face.end_link; ++i) {
      const T added = links[i].added(imposed, values[i], u(face.point.c, links[i].step()));
      share.add(fluxes[face.force + i - face.first_link], -share.span * viscosity * links[i].volume * added);
    }
  }
};

/// The mean pressure over the last step, as a weighted sum of a fused step's arrays.
template <class T>
struct StepPressure {
  std::array<const T*, wray::stages> fields{};
  std::array<T, wray::stages> weights{};
  const double* divisor = nullptr;

  MILLRACE_HD T operator()(Offset here) const {
    T sum = 0;
    for (int i = 0; i < wray::stages; ++i) sum += fields[i] != nullptr ? weights[i] * fields[i][here] : 0;
    return divisor != nullptr ? sum / T(*divisor) : sum;
  }
};

/// The fluid's means of the held pressure and of the step's, from which the forces count. The general step keeps the
/// first as it is. A fused step saves that sum in every stage, and lets the pressure's constant go where it will.
template <class T, int Dim>
struct MeasureLevels {
  Geometry<T> geometry;
  const CellFlags* flags;
  const T* held_pressure;
  StepPressure<T> step_pressure;
  double inverse_volume;
  double* levels;

  struct Value {
    double held = 0;
    double of_step = 0;

    MILLRACE_HD void merge(const Value& other) {
      held += other.held;
      of_step += other.of_step;
    }
  };

  MILLRACE_HD Value operator()(Int3 at) const { return with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD Value with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    const double volume = open.if_set(CellFlags::fluid_bit, geometry.template cell_volume<Dim>(at));
    return {volume * held_pressure[here], volume * step_pressure(here)};
  }

  MILLRACE_HD void finish(const Value& total) const {
    levels[0] = total.held * inverse_volume;
    levels[1] = total.of_step * inverse_volume;
  }
};

/// Over the contacts, and then the cut links.
template <class T, int Dim>
struct CompleteForces {
  static constexpr bool gpu_only = true;

  Geometry<T> geometry;
  const ContactPoint* contacts;
  int contact_count;
  const double* fluxes;
  StepPressure<T> pressure;
  const double* level;
  LinearField hydrostatic;
  double* forces;

  MILLRACE_HD void operator()(Int3 number) const {
    const int i = number[0];
    const auto levelled = [&](Offset cell) { return pressure(cell) - *level; };
    forces[i] = fluxes[i] + (i < contact_count ? contacts[i].pressure_force<Dim>(geometry, levelled, hydrostatic) : 0);
  }
};

}  // namespace millrace
