// A scalar c, by finite volumes: dc/dt = -div(u c - kappa grad c) + source.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/runge_kutta.hpp"

namespace millrace {

/// A cell's new value, and what the scheme carries to the next stage.
template <class T>
struct ScalarUpdate {
  T value;
  T carried;
};

/// The value on the low (-1) or high (0) face along d, between cells that hold `low` and `high`.
struct CentralScheme {
  template <class T>
  MILLRACE_HD T operator()(int /*d*/, int /*side*/, T /*velocity*/, T low, T high) const {
    return (low + high) / 2;
  }
};

/// To the last bit or two, of numbers that are neither tiny nor vast. On a GPU that spares a branch and half the work.
template <class T>
MILLRACE_HD T quotient(T numerator, T denominator) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    double inverse;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(denominator));
    const double error = fma(-denominator, inverse, 1.0);
    return numerator * fma(inverse, fma(error, error, error), inverse);
  } else {
    return __fdividef(numerator, denominator);
  }
#else
  return numerator / denominator;
#endif
}

/// CentralScheme's value by van Leer's limiter, from the differences beyond the two cells as well: the upwind value,
/// and half the harmonic mean of the differences around it, or nothing at an extreme.
template <class T>
MILLRACE_HD T limited_value(T velocity, T from_low, T low, T high, T from_high) {
  const int is_forward = static_cast<int>(velocity > 0);
  const T upwind = either(is_forward, from_low, from_high);
  const T downwind = high - low;
  const T half_step =
      either(static_cast<int>(upwind * downwind > 0), quotient(upwind * downwind, upwind + downwind), T(0));
  return either(is_forward, low + half_step, high - half_step);
}

template <class T>
struct ScalarStencil {
  std::array<T, 3> explicit_diffusivity, implicit_diffusivity;  ///< along each axis
  T inverse_prandtl;
  wray::Weights<T> weights;

  /// One stage, or with `is_implicit` the right-hand side for its change. Nothing crosses a face that is not `open`.
  /// `c(shift)` is the scalar around the cell, and `eddies(d, side)` the eddy viscosity on one of its faces.
  template <int Dim, class Velocity, class Values, class Eddies, class Scheme, class Spacing>
  MILLRACE_HD ScalarUpdate<T> advance(bool is_implicit, WideFlags open, const Velocity& u, const Values& c,
                                      const Eddies& eddies, const Scheme& scheme, const Spacing& spacing, T rate, T dt,
                                      T carried) const {
    T spanned = 0;
    for_axes<Dim>([&](int d) {
      const auto slope = [&](int side) {
        return spacing.inverse_gap(d, side) * (c(along(d, side + 1)) - c(along(d, side)));
      };
      const auto flux = [&](int side) {
        const T velocity = u(d, along(d, side));
        return velocity * scheme(d, side, velocity, c(along(d, side)), c(along(d, side + 1))) -
               (explicit_diffusivity[d] + inverse_prandtl * eddies(d, side)) * slope(side);
      };
      const auto gained = [&](T low, T high) {
        return (open.if_set(face_of(d, false), low) - open.if_set(face_of(d, true), high)) * spacing.inverse_width(d);
      };
      rate += gained(flux(-1), flux(0));
      if (is_implicit) spanned -= implicit_diffusivity[d] * gained(slope(-1), slope(0));
    });
    const T value = weights.advance_from_last(is_implicit ? weights.span * dt * spanned : c({}), dt * rate, carried);
    return {value, carried};
  }
};

/// On each face of a cell, from `viscosity(shift)` around it. All zeros unless it `is_modelled`.
template <class T, int Dim>
struct EddiesOnFaces {
  std::array<std::array<T, 2>, Dim> values{};

  template <class Viscosity>
  MILLRACE_CONSTRUCTOR EddiesOnFaces(bool is_modelled, const Viscosity& viscosity) {
    if (!is_modelled) return;
    for_axes<Dim>([&](int d) {
      const auto mean = [&](int side) {
        return larger((viscosity(along(d, side)) + viscosity(along(d, side + 1))) / 2, T(0));
      };
      values[d] = {mean(-1), mean(0)};
    });
  }

  MILLRACE_HD T operator()(int d, int side) const { return values[d][side + 1]; }
};

}  // namespace millrace
