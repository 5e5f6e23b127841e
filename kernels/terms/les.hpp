// Large-eddy models: an eddy viscosity at the cells' centres, and the stress that it makes.
//
// A cell that a body touches, and a ghost that is no periodic image, hold a large negative viscosity. That cancels
// the stress on all their edges, so the model exchanges no momentum with a wall. Beside a modelled wall,
// cut_cells.hpp replaces those of the fluid's cells.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/momentum.hpp"
#include "kernels/terms/subgrid_kind.hpp"

namespace millrace {

constexpr float no_eddies = -1e30F;

/// Entry [c][d] is du_c/dx_d.
template <class T>
using Tensor = std::array<std::array<T, 3>, 3>;

template <class T, class Term>
MILLRACE_HD T sum_over_pairs(const Term& term) {
  T sum = 0;
  for_axes<3>([&](int i) { for_axes<3>([&](int j) { sum += term(i, j); }); });
  return sum;
}

/// The square of the symmetric part, less `mean` on its diagonal.
template <class T>
MILLRACE_HD T symmetric_square(const Tensor<T>& a, T mean = 0) {
  return sum_over_pairs<T>([&](int i, int j) {
    const T entry = (a[i][j] + a[j][i]) / 2 - (i == j ? mean : 0);
    return entry * entry;
  });
}

// Each model takes a gradient of norm one, and the squares of the cell's filter width and of its sides.

/// (C width)^2 sqrt(2 S:S)
struct Smagorinsky {
  template <class T>
  MILLRACE_HD static T viscosity(T constant, const Tensor<T>& g, T filter, const std::array<T, 3>& /*sides*/) {
    return constant * constant * filter * std::sqrt(2 * symmetric_square(g));
  }
};

/// Nicoud & Ducros (1999): (C width)^2 (D:D)^(3/2) / ((S:S)^(5/2) + (D:D)^(5/4)), D being the traceless symmetric
/// part of g^2.
struct Wale {
  template <class T>
  MILLRACE_HD static T viscosity(T constant, const Tensor<T>& g, T filter, const std::array<T, 3>& /*sides*/) {
    Tensor<T> square;
    for_axes<3>([&](int i) {
      for_axes<3>([&](int j) { square[i][j] = g[i][0] * g[0][j] + g[i][1] * g[1][j] + g[i][2] * g[2][j]; });
    });
    const T d = symmetric_square(square, (square[0][0] + square[1][1] + square[2][2]) / 3);
    const T s = symmetric_square(g);
    const T root = std::sqrt(d);
    return constant * constant * filter * d * root / (s * s * std::sqrt(s) + d * std::sqrt(root));
  }
};

/// Vreman (2004): C sqrt(B / g:g), B being the second invariant of the sum over m of side_m^2 g_im g_jm.
struct Vreman {
  template <class T>
  MILLRACE_HD static T viscosity(T constant, const Tensor<T>& g, T /*filter*/, const std::array<T, 3>& sides) {
    // As a sum of squared minors, B cannot round to less than zero.
    return constant * std::sqrt(sum_over_pairs<T>([&](int i, int m) {
             const int j = (i + 1) % 3;
             const int n = (m + 1) % 3;
             const T minor = g[i][m] * g[j][n] - g[i][n] * g[j][m];
             return sides[m] * sides[n] * minor * minor;
           }));
  }
};

/// At the cell's centre.
template <int Dim, class T, class Velocity, class Spacing>
MILLRACE_HD Tensor<T> velocity_gradient(const Velocity& u, const Spacing& spacing) {
  Tensor<T> g{};
  for_axes<Dim>([&](int d) {
    for_axes<Dim>([&](int c) {
      const auto low = [&](int component, Int3 shift) { return u(component, shift + along(c, -1)); };
      const auto both_sides = [&](const auto& v) { return slope(c, d, -1, v, spacing) + slope(c, d, 0, v, spacing); };
      g[c][d] = c == d ? slope(c, d, -1, u, spacing) : (both_sides(u) + both_sides(low)) / 4;
    });
  });
  return g;
}

/// The models take a gradient of norm one, so that their powers of it stay within the range of a float.
template <int Dim, class Model, class T>
MILLRACE_HD T eddy_viscosity_of(Tensor<T> g, T constant, T filter, const std::array<T, 3>& sides) {
  const T square = sum_over_pairs<T>([&](int i, int j) { return g[i][j] * g[i][j]; });
#ifdef __CUDA_ARCH__
  const T inverse_size = rsqrt(square);
#else
  const T inverse_size = 1 / std::sqrt(square);
#endif
  for_axes<Dim>([&](int c) { for_axes<Dim>([&](int d) { g[c][d] *= inverse_size; }); });
  const T modelled = square * inverse_size * Model::viscosity(constant, g, filter, sides);
  return square > T(1e-30) ? modelled : 0;
}

/// The same for a model that is chosen as the kernel runs.
template <int Dim, class T>
MILLRACE_HD T eddy_viscosity_by(SubgridKind kind, const Tensor<T>& g, T constant, T filter,
                                const std::array<T, 3>& sides) {
  if (kind == SubgridKind::vreman) return eddy_viscosity_of<Dim, Vreman>(g, constant, filter, sides);
  if (kind == SubgridKind::wale) return eddy_viscosity_of<Dim, Wale>(g, constant, filter, sides);
  return eddy_viscosity_of<Dim, Smagorinsky>(g, constant, filter, sides);
}

/// The sum of 1 / width^2.
template <int Dim, class T, class Spacing>
MILLRACE_HD T thinness(const Spacing& spacing) {
  T sum = 0;
  for_axes<Dim>([&](int d) { sum += spacing.inverse_width(d) * spacing.inverse_width(d); });
  return sum;
}

/// Returns `rate_factor` times the sum of viscosity / width^2.
template <class T, int Dim, class Model>
struct FindEddyViscosity {
  Geometry<T> geometry;
  const CellFlags* flags;
  Components<T> velocity;
  std::array<const T*, 3> filter_factors;  ///< width^(2 / Dim)
  T constant;
  T rate_factor;
  T* viscosity;

  MILLRACE_HD MaxNorm operator()(Int3 at) const { return with_flags(at, own_flags(*this, at)); }

  MILLRACE_HD MaxNorm with_flags(Int3 at, WideFlags open) const {
    const Offset here = geometry.layout(at);
    const LocalSpacing<T> spacing{geometry, at};
    std::array<T, 3> sides{};
    T filter = 1;
    for_axes<Dim>([&](int d) {
      filter *= filter_factors[d][at[d]];
      sides[d] = geometry.axes[d].cell_length[at[d]] * geometry.axes[d].cell_length[at[d]];
    });
    const T result = eddy_viscosity_of<Dim, Model>(
        velocity_gradient<Dim, T>(LocalVelocity<T>{velocity, geometry.layout, here}, spacing), constant, filter, sides);
    const T rate = rate_factor * result * thinness<Dim, T>(spacing);
    const bool is_clear = open.is_clear<Dim>();
    viscosity[here] = is_clear ? result : no_eddies;
    return to_max_norm(rate) * static_cast<MaxNorm>(is_clear);  // a branch here would stop a CPU from vectorising
  }
};

template <class T, int Dim>
struct FillEddyGhosts {
  Shell<Dim> shell;
  Layout layout;
  T* viscosity;

  MILLRACE_HD void operator()(Int3 number) const {
    const FacePoint point = shell.point(number[0]);
    if (shell.on_rim(point, point.axis()) || shell.is_cut[point.face]) return;  // a later face or another rank has it
    Int3 source = point.at;
    bool is_image = true;
    for_axes<Dim>([&](int d) {
      if (!shell.is_ghost(d, source[d])) return;
      is_image &= shell.kinds[face_of(d, source[d] >= 0)] == FaceKind::periodic;
      source[d] = shell.source(d, source[d]);
    });
    viscosity[layout(point.at)] = is_image ? viscosity[layout(source)] : no_eddies;
  }
};

/// On a GPU, one instruction in place of three: a negative double becomes less than 1e-313.
template <class T>
MILLRACE_HD T unless_negative(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) return __hiloint2double(max(__double2hiint(value), 0), __double2loint(value));
#endif
  return larger(value, T(0));
}

/// On the low (-1) or high (0) side along d of the volume around component c, from `viscosity(shift)` around the cell.
template <class T, class Viscosity>
MILLRACE_HD T eddy_viscosity_on_side(int c, int d, int side, const Viscosity& viscosity) {
  const auto nu = [&](Int3 shift) { return viscosity(along(d, side) + shift); };
  return unless_negative<T>(c == d ? nu(along(c))
                                   : (nu({}) + nu(along(c) + along(d)) + (nu(along(c)) + nu(along(d)))) / 4);
}

/// sum_d d/dx_d (nu_t (du_c/dx_d + du_d/dx_c))
template <int Dim, class T, class Velocity, class Viscosity, class Spacing>
MILLRACE_HD T eddy_force(int c, const Velocity& u, const Viscosity& viscosity, const Spacing& spacing) {
  T sum = 0;
  for_axes<Dim>([&](int d) {
    const auto stress = [&](int side) {
      return eddy_viscosity_on_side<T>(c, d, side, viscosity) *
             (slope(c, d, side, u, spacing) + transposed_slope(c, d, side, u, spacing));
    };
    sum += (stress(0) - stress(-1)) * inverse_length(c, d, spacing);
  });
  return sum;
}

template <class T, int Dim>
struct EddyForce {
  Geometry<T> geometry;
  Components<T> velocity;
  const T* viscosity;

  MILLRACE_HD T operator()(int c, Offset here, Int3 at) const {
    return eddy_force<Dim, T>(
        c, LocalVelocity<T>{velocity, geometry.layout, here},
        [&](Int3 shift) { return viscosity[here + geometry.layout(shift)]; }, LocalSpacing<T>{geometry, at});
  }
};

/// The kinetic energy that the model removes in unit time.
template <class T, int Dim>
struct MeasureEddyDissipation {
  EddyForce<T, Dim> force;
  double* result;

  using Value = Sum;

  MILLRACE_HD Value operator()(Int3 at) const {
    const Offset here = force.geometry.layout(at);
    T sum = 0;
    for_axes<Dim>([&](int c) {
      const T work = force.velocity[c][here] * force(c, here, at) * force.geometry.template face_volume<Dim>(c, at);
      sum -= force.geometry.is_interior_face(c, at) ? work : 0;
    });
    return {sum};
  }

  MILLRACE_HD void finish(const Value& total) const { *result = total.value; }
};

struct ForgetEddyRate {
  Clock* clock;

  MILLRACE_HD void operator()() const { clock->eddy_rate = 0; }
};

}  // namespace millrace
