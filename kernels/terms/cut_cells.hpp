// The momentum equation beside a modelled wall. These kernels run over lists, and mend what the
// kernels over the grid make of those points.
#pragma once

#include "kernels/grid/apertures.hpp"
#include "kernels/terms/les.hpp"
#include "kernels/terms/wall_stress.hpp"

namespace millrace {

/// How far a face's velocity counts for its neighbours. A sliver's is a small flux over a small aperture, and says
/// little.
template <class T>
MILLRACE_HD T standing(T aperture) {
  return smaller(4 * aperture, T(1));
}

/// The values that the momentum equation of component c reads, each fetched once. A fused step corrects a value as it
/// is read, and the compiler takes long to merge hundreds of such reads.
template <class T, int Dim>
class FetchedStencil {
 public:
  template <class Velocity>
  MILLRACE_HD FetchedStencil(int c, const Velocity& u) {
    const auto fetch = [&](int e, Int3 shift) { values_[index(e, shift)] = u(e, shift); };
    fetch(c, {});
    for_axes<Dim>([&](int d) {
      fetch(c, along(d, -1));
      fetch(c, along(d));
      if (d == c) return;
      fetch(d, {});
      fetch(d, along(c));
      fetch(d, along(d, -1));
      fetch(d, along(d, -1) + along(c));
    });
  }

  MILLRACE_HD T operator()(int e, Int3 shift = {}) const { return values_[index(e, shift)]; }

 private:
  MILLRACE_HD static int index(int e, Int3 shift) { return 27 * e + 9 * shift[2] + 3 * shift[1] + shift[0] + 13; }

  std::array<T, std::size_t{27} * Dim> values_;
};

/// A closed point or a sliver, whose volume the flow along the staircase passes through.
struct PassingPoint {
  NearFace face;
  int sides;  ///< bit face_of(d, high): the neighbour there is of the fluid
};

/// The velocity that such a point hands on: as far as it has no standing, the mean of what flows into it. So the flow
/// slides along the staircase, and keeps its momentum.
template <class T, int Dim, class Velocities>
struct FindPassedVelocity {
  static constexpr bool gpu_only = Velocities::gpu_only;

  Geometry<T> geometry;
  const PassingPoint* points;
  const Apertures* apertures;
  Velocities velocities;
  T* passed;

  MILLRACE_HD void operator()(Int3 number) const {
    const PassingPoint point = points[number[0]];
    const LocalApertures<T> open{apertures + geometry.layout(point.face.at), geometry.layout};
    const LocalSpacing<T> spacing{geometry, point.face.at};
    for_axes<Dim>([&](int c) {
      if (c != point.face.c) return;
      const FetchedStencil<T, Dim> q(c, velocities.around(geometry, point.face.at));
      T entering = 0;
      T inflow = 0;
      T flux = 0;
      T area = 0;
      const auto add = [&](int d, int outward) {
        if ((point.sides >> face_of(d, outward > 0) & 1) == 0) return;
        const T aperture = open(c, along(d, outward));
        const T rate = standing(aperture) * inverse_length(c, d, spacing) *
                       larger(-outward * twice_carrier(c, d, (outward - 1) / 2, q, spacing), T(0));
        entering += rate * q(c, along(d, outward)) / aperture;
        inflow += rate;
        flux += q(c, along(d, outward));
        area += aperture;
      };
      for_axes<Dim>([&](int d) {
        add(d, -1);
        add(d, 1);
      });
      // Where hardly anything enters, the neighbours' mean takes over without a jump.
      const T little = T(0.01) * std::fabs(flux) * spacing.inverse_gap(c) + T(1e-30);
      const T mean = (entering + little * flux / larger(area, T(0.25))) / (inflow + little);
      passed[number[0]] = mean + (open(c) > 0 ? standing(open(c)) * (q(c) / open(c) - mean) : 0);
    });
  }
};

/// What an open face gains by advection and stress, over its whole volume. `q` holds the fluxes, `open` the apertures,
/// and `beside(d, outward)` is the velocity that a neighbour hands on. Between whole faces this is momentum_tendency()
/// and eddy_force(). Between unequal ones advection leans upwind.
template <int Dim, class T, class Flux, class Open, class Beside, class Viscosity, class Spacing>
MILLRACE_HD T cut_tendency(int c, const Flux& q, const Open& open, const Beside& beside, T viscosity,
                           const Viscosity& eddies, const Spacing& spacing) {
  const auto u = [&](int e, Int3 shift = {}) { return open(e, shift) > 0 ? q(e, shift) / open(e, shift) : 0; };
  T sum = 0;
  for_axes<Dim>([&](int d) {
    const auto gain = [&](int side) -> T {
      const int outward = 2 * side + 1;
      const T shared = smaller(open(c), open(c, along(d, outward)));
      const T leaning = 1 - shared / larger(open(c), open(c, along(d, outward)));
      const T outflow = outward * twice_carrier(c, d, side, q, spacing) / 2;
      const T advected = (leaning * std::fabs(outflow) - outflow) / 2 * (beside(d, outward) - u(c));
      const T strain = shared * slope(c, d, side, u, spacing);
      const T across = smaller(shared, smaller(open(d, along(d, side)), open(d, along(d, side) + along(c))));
      const T eddy = eddy_viscosity_on_side<T>(c, d, side, eddies);
      return advected +
             outward * (viscosity * strain + eddy * (strain + across * transposed_slope(c, d, side, u, spacing)));
    };
    sum += (gain(-1) + gain(0)) * inverse_length(c, d, spacing);
  });
  return sum;
}

/// Sets the stored force to what makes the regular stencil's result the acceleration of the face's fluid.
template <class T, int Dim, class Velocities>
struct MendCutFaces {
  static constexpr bool gpu_only = Velocities::gpu_only;

  Geometry<T> geometry;
  const NearFace* faces;
  const std::array<int, face_count>* neighbours;  ///< of each face, among the passing points; or -1
  const T* passed;
  const Apertures* apertures;
  Velocities velocities;
  T viscosity;
  const T* eddy_viscosity;
  const T* kept;  ///< see SpreadWallStress
  Components<T> force;

  MILLRACE_HD void operator()(Int3 number) const {
    const NearFace face = faces[number[0]];
    const Offset here = geometry.layout(face.at);
    const LocalApertures<T> open{apertures + here, geometry.layout};
    const LocalSpacing<T> spacing{geometry, face.at};
    const auto eddies = [&](Int3 shift) { return eddy_viscosity[here + geometry.layout(shift)]; };
    for_axes<Dim>([&](int c) {
      if (c != face.c) return;
      const FetchedStencil<T, Dim> q(c, velocities.around(geometry, face.at));
      const auto beside = [&](int d, int outward) {
        if (const int point = neighbours[number[0]][face_of(d, outward > 0)]; point >= 0) return passed[point];
        const T aperture = open(c, along(d, outward));
        return aperture > 0 ? q(c, along(d, outward)) / aperture : q(c) / open(c);
      };
      const T regular = momentum_tendency<Dim>(c, q, spacing, viscosity) + eddy_force<Dim, T>(c, q, eddies, spacing);
      force[c][here] =
          (kept[number[0]] + cut_tendency<Dim>(c, q, open, beside, viscosity, eddies, spacing)) / open(c) - regular;
    });
  }
};

}  // namespace millrace
