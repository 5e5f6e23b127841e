// The terms in the marching kernel of march.cuh.
//
// That kernel has no registers to spare, and a load during an update would wait behind those of the next plane. So all
// that the terms read goes straight to shared memory, by asynchronous copies that start a turn ahead.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/step/implicit.hpp"
#include "kernels/terms/les.hpp"
#include "kernels/tuned/march_tile.cuh"

namespace millrace {

/// Where one of a thread's cells is.
struct MarchCell {
  Int3 at;
  int row;    ///< among the thread's own
  int index;  ///< in a plane of the ring
  int depth;  ///< along the last axis, from the block's first cell
};

template <class T, int Dim, class Tile, MarchKind Kind>
class MarchTerms {
 public:
  using Shared = MarchTermsShared<T, Dim, Tile>;

  MILLRACE_DEVICE MarchTerms(const MarchJob<T>& job, Shared& shared)
      : job_(job), forces_(job.terms.forces), shared_(shared) {}

  /// What all cells share, from the block's first index along the last axis. A barrier must follow.
  MILLRACE_DEVICE void load_constants(int first) const {
    const int i = threadIdx.x;
    if (i < Dim) {
      shared_.shift[i] = T(job_.gradient->shift[i]);
      shared_.mean_gradient[i] = T(job_.gradient->acceleration[i]);
    }
    if (is_implicit(Kind) && i < 2 && job_.raised_pressure != nullptr)
      shared_.rise_weights[i] = i == 0 ? job_.rise.weights()[0] : job_.rise.weights()[1];
    if (i >= TileTables<T>::length) return;
    const int k = smaller(first + i, job_.geometry.layout.cells[Dim - 1] - 1);
    if constexpr (Kind == MarchKind::eddy_viscosity) {
      shared_.profiles[0][i] = side_square(Dim - 1, k);
      shared_.profiles[1][i] = job_.terms.subgrid.filter_factors[Dim - 1][k];
    } else {
      if (forces_.is_prescribed)
        for_axes<Dim>([&](int c) { shared_.profiles[c][i] = forces_.prescribed[c].profile[k]; });
      if (has_scalar()) shared_.profiles[3][i] = job_.terms.scalar.source.profile[k];
    }
  }

  MILLRACE_DEVICE T shift(int c) const { return shared_.shift[c]; }

  /// Starts to copy one of the job's fields at that offset to a slot of plane k.
  MILLRACE_DEVICE void copy_field(int f, unsigned offset, int index, int k) const {
    __pipeline_memcpy_async(&field(f, index, k), job_.fields[f] + offset, sizeof(T));
  }

  MILLRACE_DEVICE void copy_table_entry(int table, const MarchCell& cell) const {
    unsigned offset = 0;
    const Int3 at = cell.at + along(2, -job_.geometry.layout.first_layer);
    for_axes<Dim>([&](int d) { offset += static_cast<unsigned>(at[d]) * job_.tables[table].strides[d]; });
    __pipeline_memcpy_async(&table_entry(table, cell), job_.tables[table].table + offset, sizeof(T));
  }

  MILLRACE_DEVICE static void await_copies() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
  }

  /// For a slot beyond a face of the box, once its copies have arrived.
  MILLRACE_DEVICE void close(int index, int k) const {
    if constexpr (has_subgrid_stress(Kind)) field(0, index, k) = no_eddies;
  }

  /// All but advection, molecular viscosity and the pressure.
  template <class Velocity, class Spacing>
  MILLRACE_DEVICE std::array<T, Dim> forces(const MarchCell& cell, const Velocity& u, const Spacing& spacing) const {
    std::array<T, Dim> sums{};
    if (forces_.is_prescribed) for_axes<Dim>([&](int c) { sums[c] = shared_.profiles[c][cell.depth]; });
    if ((job_.force_tables[0] & job_.force_tables[1] & job_.force_tables[2]) >= 0)
      for_axes<Dim>([&](int c) { sums[c] *= entry_or(job_.force_tables[c], cell, 1); });
    if (!is_implicit(Kind) && job_.stored_table >= 0)
      for_axes<Dim>([&](int c) { sums[c] += table_entry(job_.stored_table + c, cell); });
    forces_.template add_buoyancy<Dim>(sums, [&](int i, Int3 shift) { return around(first_scalar + i, cell)(shift); });
    if (forces_.rotates) for_axes<Dim>([&](int c) { sums[c] += forces_.frame.template coriolis<Dim>(c, u); });
    for_axes<Dim>([&](int c) {
      sums[c] -= forces_.frame.drag * u(c);
      if constexpr (has_subgrid_stress(Kind)) sums[c] += eddy_force<Dim, T>(c, u, around(0, cell), spacing);
    });
    return sums;
  }

  /// The right-hand side for (L - 1 / b) u* of kernels/step/implicit.hpp. Solving for u*, and not for its change,
  /// spares the step a copy of the corrected velocity. `scale` is -1 / b.
  template <class Velocity, class Spacing>
  MILLRACE_DEVICE T implicit_side(int c, const MarchCell& cell, const Velocity& u, const Spacing& spacing, T force,
                                  T dt, T scale, T& carried) const {
    constexpr int last = Dim - 1;
    const T nu = job_.viscosity;
    const auto p = around(first_scalar - 1, cell);
    const auto [stepped, spanned] =
        split_tendency<Dim, T>(c, u, spacing, {nu, Dim == 3 ? nu : 0, 0}, {0, Dim == 3 ? 0 : nu, nu},
                               shared_.mean_gradient[c] + spacing.inverse_gap(c) * (p({}) - p(along(c))));
    const T change = job_.weights.advance_from_last(job_.weights.span * dt * spanned, dt * (stepped + force), carried);
    // L holds a wall at rest, so a moving one's share stays on this side.
    T side = scale * (u(c) + change) + curvature(c, last, u, spacing);
    if (c != last && cell.at[last] == 0)
      side -=
          job_.mirrors[face_of(last, false)].offset[c] * spacing.inverse_gap(last, -1) * spacing.inverse_width(last);
    if (c != last && cell.at[last] == job_.geometry.axes[last].end_face)
      side -= job_.mirrors[face_of(last, true)].offset[c] * spacing.inverse_gap(last) * spacing.inverse_width(last);
    return side;
  }

  /// Completes a slot of the held pressure, once its copy has arrived.
  template <class Spacing>
  MILLRACE_DEVICE T raise_pressure(int index, int k, const std::array<T, 3>& phi, const Spacing& spacing) const {
    return field(first_scalar - 1, index, k) +=
           job_.rise.of({shared_.rise_weights[0], shared_.rise_weights[1]}, phi, Dim - 1, spacing);
  }

  MILLRACE_DEVICE bool has_scalar() const { return carries_scalar(Kind) && job_.terms.scalar.is_wanted; }

  /// Of a cell whose faces are all open. Returns the change.
  template <class Velocity, class Spacing>
  MILLRACE_DEVICE T advance_scalar(const MarchCell& cell, const Velocity& u, const Spacing& spacing, T dt,
                                   ScalarUpdate<T>& update) const {
    const FusedScalar<T>& scalar = job_.terms.scalar;
    const auto values = around(job_.scalar_field, cell);
    const bool is_spanned = Kind != MarchKind::forced && scalar.is_implicit;
    const EddiesOnFaces<T, Dim> eddies(Kind == MarchKind::scalar && scalar.stencil.inverse_prandtl != 0,
                                       around(0, cell));
    const auto advance = [&](const auto& scheme) {
      return scalar.stencil.template advance<Dim>(
          is_spanned, WideFlags{0xff}, u, values, eddies, scheme, spacing,
          shared_.profiles[3][cell.depth] * entry_or(job_.source_table, cell, 1), dt,
          entry_or(job_.carried_table, cell, 0));
    };
    if (Kind == MarchKind::scalar && scalar.is_bounded) {
      std::array<std::array<T, 2>, Dim> far;
      for_axes<Dim>([&](int d) { far[d] = {far_value(d, cell.at, -2), far_value(d, cell.at, 2)}; });
      update = advance([&](int d, int side, T velocity, T low, T high) {
        return limited_value(velocity, low - (side < 0 ? far[d][0] : values(along(d, -1))), low, high,
                             (side < 0 ? values(along(d)) : far[d][1]) - high);
      });
    } else {
      update = advance(CentralScheme{});
    }
    return is_spanned ? 0 : update.value - values({});
  }

  /// What the subgrid model needs of a cell's widths along the axes before the last.
  struct Widths {
    T filter;
    std::array<T, 3> sides;
  };

  MILLRACE_DEVICE Widths widths(Int3 at) const {
    Widths result{1, {}};
    MILLRACE_UNROLL
    for (int d = 0; d < Dim - 1; ++d) {
      result.filter *= job_.terms.subgrid.filter_factors[d][at[d]];
      result.sides[d] = side_square(d, at[d]);
    }
    return result;
  }

  template <class Velocity, class Spacing>
  MILLRACE_DEVICE T eddy_viscosity(const MarchCell& cell, Widths of_cell, const Velocity& u,
                                   const Spacing& spacing) const {
    const FusedSubgridModel<T>& model = job_.terms.subgrid;
    const T filter = of_cell.filter * shared_.profiles[1][cell.depth];
    of_cell.sides[Dim - 1] = shared_.profiles[0][cell.depth];
    return eddy_viscosity_by<Dim>(model.kind, velocity_gradient<Dim, T>(u, spacing), model.constant, filter,
                                  of_cell.sides);
  }

 private:
  static constexpr int first_scalar = (has_subgrid_stress(Kind) ? 1 : 0) + (is_implicit(Kind) ? 1 : 0);

  MILLRACE_DEVICE T side_square(int d, int i) const {
    return job_.geometry.axes[d].cell_length[i] * job_.geometry.axes[d].cell_length[i];
  }

  /// The scalar two cells away, beyond the ring. Past a face it repeats the cell before, so that the difference is
  /// zero.
  MILLRACE_DEVICE T far_value(int d, Int3 at, int steps) const {
    const Layout& layout = job_.geometry.layout;
    const int n = layout.cells[d];
    const int index = at[d] + steps;
    const bool is_beyond = steps < 0 ? index < 0 : index >= n;
    const int back = job_.geometry.axes[d].wraps ? n : (job_.geometry.axes[d].periodic ? 0 : 1);
    at[d] = index + (is_beyond ? (steps < 0 ? back : -back) : 0);
    return job_.terms.scalar.values[layout(at)];
  }

  MILLRACE_DEVICE T* rings() const { return reinterpret_cast<T*>(&shared_ + 1); }

  MILLRACE_DEVICE T& field(int f, int index, int k) const {
    return rings()[f * Shared::field_size + (Dim == 3 ? k & (ring_planes - 1) : 0) * Tile::slots + index];
  }

  MILLRACE_DEVICE auto around(int f, const MarchCell& cell) const {
    return [this, f, &cell](Int3 shift) {
      return field(f, cell.index + shift[1] * Tile::pitch + shift[0], cell.at[2] + shift[2]);
    };
  }

  MILLRACE_DEVICE T& table_entry(int table, const MarchCell& cell) const {
    const int entry = (table * (Dim - 1) + (cell.at[2] & 1)) * Tile::rows + cell.row;
    return rings()[job_.field_count * Shared::field_size + entry * Tile::inner_threads + threadIdx.x];
  }

  MILLRACE_DEVICE T entry_or(int table, const MarchCell& cell, T absent) const {
    return table < 0 ? absent : table_entry(table, cell);
  }

  const MarchJob<T>& job_;
  const FusedForces<T>& forces_;
  Shared& shared_;
};

}  // namespace millrace
