// The fused stage of a large grid: the last stage's correction, the momentum equation with its terms, the Runge-Kutta
// update and most of the divergence, in one pass.
//
// A block owns a tile in x and y, and marches along z. Each turn it corrects one plane, halo and ghosts included, into
// a ring in shared memory, and applies the general stencil to the plane below. Its last warps only stage the halo and
// prefetch. It mirrors slip faces and walls of uniform velocity, and reads the ghosts of others. In 2D there is one
// plane, and no march. Ranks divide z, and read their halos as any other planes.
#pragma once

#include "kernels/step/momentum.hpp"
#include "kernels/tuned/march_terms.cuh"

namespace millrace {

/// One thread's share of the march, in the tile or in its halo. Only the plain kind is compiled for each `Stage`.
/// A tile is `Clear` if it and its halo lie inside the box.
template <class T, int Dim, MarchKind Kind, int UniformAxes, int Stage, bool Inner, bool Clear>
class Marcher {
  using Tile = MarchTileFor<T, Dim, Kind>;
  using Terms = MarchTerms<T, Dim, Tile, Kind>;

 public:
  MILLRACE_DEVICE Marcher(const MarchJob<T>& job, MarchShared<T, Dim, Tile>& shared)
      : job_(job),
        layout_(job.geometry.layout),
        shared_(shared),
        terms_(job, *reinterpret_cast<typename Terms::Shared*>(&shared + 1)) {
    for_rows([&](int r) {
      const Int3 place = Tile::template place<Inner>(threadIdx.x, r);
      const int i = blockIdx.x * Tile::width + place[0];
      const int j = blockIdx.y * Tile::height + place[1];
      const auto start = [&](int row) { return static_cast<unsigned>(layout_.origin + source(1, row) * layout_.row); };
      Slot& slot = slots_[r];
      slot.index = !Inner && Tile::is_spare(threadIdx.x, r) ? -1 : (place[1] + 1) * Tile::pitch + place[0] + 1;
      slot.here = start(j) + source(0, i);
      slot.next[0] = start(j) + source(0, i + 1);
      slot.next[1] = start(j + 1) + source(0, i);
      slot.flags = Clear ? owned : flags_of(i, j);
      if constexpr (Inner && finds_viscosity) slot.widths = terms_.widths(cell(r, 0).at);
    });
  }

  /// Returns the largest change of the scalar (stage 0) or the velocity (stage 1), CFL rate (stage 2) or eddy rate.
  MILLRACE_DEVICE MaxNorm march() {
    wait_for_previous();
    const int swapped = is_plain || job_.follows_swaps ? job_.clock->swapped : 0;
    dt_ = T(job_.clock->dt);
    if (job_.clock->idle != 0 && (is_plain || !job_.runs_while_idle)) return 0;
    in_ = job_.buffers[(swapped + stage_number()) % 2];
    out_ = job_.buffers[(swapped + stage_number() + 1) % 2];
    const int lowest = Dim == 3 ? first_ - 1 : 0;
    above_ = offset(0, source(2, lowest));
    for_rows([&](int r) { slots_[r].pressure = job_.pressure[above_ + slots_[r].here]; });
    fetch(lowest);
    if constexpr (!is_plain) start_terms(lowest);
    if constexpr (Dim == 2) {
      if (!Inner) prefetch_later_tile();
      stage(0);
      barrier();
      if (Inner) update(0);
    } else {
#pragma unroll 1
      for (int k = lowest; k <= end_; ++k) {
        stage(k);
        if (k < end_) fetch(k + 1);
        if (!Inner && k + job_.prefetch_distance < end_) prefetch(k + job_.prefetch_distance);
        barrier();
        if (copies && k < end_) copy_terms(k + 1, k);
        if (Inner && finds_divergence && k > first_ + 1) store_divergence(k - 2);
        if (Inner && k > first_) update(k - 1);
      }
    }
    if constexpr (finds_divergence) {
      barrier();
      if (Inner) store_divergence(end_ - 1);
    }
    return max_norm_;
  }

 private:
  static constexpr bool is_plain = Kind == MarchKind::plain;
  static constexpr bool finds_viscosity = Kind == MarchKind::eddy_viscosity;
  static constexpr bool finds_divergence = advances_velocity(Kind) && !is_implicit(Kind);
  static constexpr bool copies = !is_plain && !finds_viscosity;
  static constexpr int slot_count = Inner ? Tile::rows : Tile::halo_rounds;

  // A slot's flags: one bit for each face that it lies beyond, then these.
  static constexpr int owned = 1 << face_count;
  static constexpr int on_box = owned << 1;      // one bit for each component
  static constexpr int beside = face_count + 4;  // from this bit on, one for each face, periodic ones too

  struct Slot {
    int index;  ///< in a plane of the ring
    unsigned here;
    unsigned next[2];
    int flags;
    T unprojected[3];
    T pressure;
    T next_pressure[3];
    T pressure_below = 0;
    T base[3] = {};  ///< loaded with the rest, since a later load would hold up the wait for them
    T divergence;    ///< but for the term of the row before, which comes through shared memory
    T w_below = 0;
    typename Terms::Widths widths;
  };

  template <class Body>
  MILLRACE_DEVICE static void for_rows(const Body& body) {
    MILLRACE_UNROLL
    for (int r = 0; r < slot_count; ++r) body(r);
  }

  MILLRACE_DEVICE int stage_number() const { return is_plain ? Stage : job_.stage; }
  MILLRACE_DEVICE bool reads_base() const { return advances_velocity(Kind) && stage_number() != 0; }
  MILLRACE_DEVICE bool reads_ghosts() const { return !is_plain && !is_implicit(Kind) && job_.reads_ghosts; }
  MILLRACE_DEVICE bool owns_plane(int k) const { return k >= first_ && k < end_; }

  MILLRACE_DEVICE int source(int axis, int index) const {
    if (Clear && axis < 2) return index;
    return axis < Dim ? job_.ends[axis].source(index, layout_.cells[axis]) : 0;
  }

  MILLRACE_DEVICE int beyond_faces(int axis, int index) const {
    if (job_.geometry.axes[axis].periodic || (index >= 0 && index < layout_.cells[axis])) return 0;
    return 1 << face_of(axis, index >= 0);
  }

  MILLRACE_DEVICE int flags_of(int i, int j) const {
    const auto& axes = job_.geometry.axes;
    return beyond_faces(0, i) | beyond_faces(1, j) | (i < layout_.cells[0] && j < layout_.cells[1] ? owned : 0) |
           (i == axes[0].end_face ? on_box : 0) | (j == axes[1].end_face ? 2 * on_box : 0) |
           (carries_scalar(Kind) && Inner ? (beside_faces(0, i) | beside_faces(1, j)) << beside : 0);
  }

  MILLRACE_DEVICE int beside_faces(int axis, int index) const {
    return (index == 0 ? 1 << face_of(axis, false) : 0) |
           (index == layout_.cells[axis] - 1 ? 1 << face_of(axis, true) : 0);
  }

  MILLRACE_DEVICE int flags_in(int r, int k) const {
    return slots_[r].flags | (Dim == 3 && k == job_.geometry.axes[2].end_face ? 4 * on_box : 0);
  }

  MILLRACE_DEVICE unsigned offset(int c, int k) const {
    return c * static_cast<unsigned>(layout_.size) + k * static_cast<unsigned>(layout_.plane);
  }

  /// Of an inner thread. In a tile that overhangs the box, it is the nearest cell inside.
  MILLRACE_DEVICE MarchCell cell(int r, int k) const {
    const Int3 place = Tile::template place<true>(threadIdx.x, r);
    const auto inside = [&](int axis, int index) { return Clear ? index : smaller(index, layout_.cells[axis] - 1); };
    return {{inside(0, blockIdx.x * Tile::width + place[0]), inside(1, blockIdx.y * Tile::height + place[1]), k},
            r,
            slots_[0].index + r * Tile::pitch,  // spelled so that a thread's rows share their loads
            Dim == 3 ? k - first_ : place[1]};
  }

  MILLRACE_DEVICE MarchSpacing<T, UniformAxes> spacing_at(int r, int k) const {
    const Int3 place = Tile::template place<Inner>(threadIdx.x, r);
    return {job_, shared_.tables, place + Int3{1, 1, k + 1 - first_}};
  }

  /// The halo's warps reach it from a loop of their own.
  MILLRACE_DEVICE static void barrier() { asm volatile("barrier.sync 1, %0;" ::"n"(Tile::threads) : "memory"); }

  MILLRACE_DEVICE T& parked_base(int c, int r, int k) const {
    return shared_.base[Dim == 3 ? k & 1 : 0][c][r][threadIdx.x];
  }

  MILLRACE_DEVICE T* ring_plane(int k) const { return shared_.ring[Dim == 3 ? k & (ring_planes - 1) : 0]; }

  MILLRACE_DEVICE void start_terms(int lowest) {
    if (copies) copy_terms(lowest, Dim == 3 ? -1 : 0);
    if (Inner) terms_.load_constants(Dim == 3 ? first_ : blockIdx.y * Tile::height);
    if constexpr (is_implicit(Kind)) scale_ = T(-1 / Spread{job_.clock, job_.weights.span * job_.viscosity}());
    // The next step's limit is found anew, once this stage is projected.
    if (has_subgrid_stress(Kind) && job_.stage == wray::stages - 1 &&
        (threadIdx.x | blockIdx.x | blockIdx.y | blockIdx.z) == 0)
      job_.clock->eddy_rate = 0;
    barrier();
  }

  /// The fields of the plane that was fetched last, and the forces' entries of another.
  MILLRACE_DEVICE void copy_terms(int k, int updated) const {
#pragma unroll 1
    for (int f = 0; f < job_.field_count; ++f) {
      for_rows([&](int r) {
        if (Inner || slots_[r].index >= 0) terms_.copy_field(f, fetched_ + slots_[r].here, slots_[r].index, k);
      });
    }
    const int tables = Inner && owns_plane(updated) ? job_.table_count : 0;
#pragma unroll 1
    for (int t = 0; t < tables; ++t) for_rows([&](int r) { terms_.copy_table_entry(t, cell(r, updated)); });
  }

  /// Takes the planes in turn.
  MILLRACE_DEVICE void fetch(int k) {
    fetched_ = above_;
    above_ = offset(0, source(2, k + 1));
    for_rows([&](int r) {
      Slot& slot = slots_[r];
      for_axes<Dim>([&](int c) {
        slot.unprojected[c] = in_[offset(c, 0) + fetched_ + slot.here];
        slot.next_pressure[c] = job_.pressure[c == 2 ? above_ + slot.here : fetched_ + slot.next[c % 2]];
      });
    });
    if (!Inner || !reads_base() || !owns_plane(k)) return;
    for_rows([&](int r) {
      for_axes<Dim>([&](int c) { slots_[r].base[c] = job_.base[offset(c, 0) + fetched_ + slots_[r].here]; });
    });
  }

  static constexpr int line_length = 128 / sizeof(T);
  static constexpr int lines_per_row = Tile::width / line_length;
  static constexpr int lines_per_array = lines_per_row * Tile::height;

  /// Of the cache line that a thread of the halo prefetches, in the tile that many further along y.
  MILLRACE_DEVICE unsigned prefetched_line(int tiles) const {
    const int line = (threadIdx.x - Tile::inner_threads) % lines_per_array;
    const int j = smaller<int>((blockIdx.y + tiles) * Tile::height + line / lines_per_row, layout_.cells[1] - 1);
    return static_cast<unsigned>(layout_.origin + j * layout_.row) + blockIdx.x * Tile::width +
           line % lines_per_row * line_length;
  }

  /// What fetch(k) will load.
  MILLRACE_DEVICE void prefetch(int k) const {
    static_assert(4 * lines_per_array <= Tile::halo_threads);
    const unsigned at = prefetched_line(0);
    const int c = (threadIdx.x - Tile::inner_threads) / lines_per_array;
    if (4 * lines_per_array < Tile::halo_threads && c > 3) return;
    prefetch_to_l2(c == 3 ? job_.pressure + (offset(0, k + 1) + at) : in_ + (offset(c, k) + at));
    if (reads_base() && c < 3) prefetch_to_l2(job_.base + (offset(c, k) + at));
    if (copies && c < job_.field_count) prefetch_to_l2(job_.fields[c] + (offset(0, k) + at));
  }

  /// What a block of the next wave will load. The pressure has just been written.
  MILLRACE_DEVICE void prefetch_later_tile() const {
    static_assert(2 * lines_per_array == Tile::halo_threads);
    if (blockIdx.y + job_.prefetch_distance >= gridDim.y) return;
    const unsigned at = prefetched_line(job_.prefetch_distance);
    const int c = (threadIdx.x - Tile::inner_threads) / lines_per_array;
    prefetch_to_l2(in_ + (offset(c, 0) + at));
    if (reads_base()) prefetch_to_l2(job_.base + (offset(c, 0) + at));
  }

  /// Corrects the fetched plane into the ring.
  MILLRACE_DEVICE void stage(int k) {
    if (copies) Terms::await_copies();
    for_rows([&](int r) {
      Slot& slot = slots_[r];
      const MarchSpacing<T, UniformAxes> spacing = spacing_at(r, k);
      T value[3];
      for_axes<Dim>([&](int c) {
        const T shifted = is_plain ? slot.unprojected[c] : slot.unprojected[c] + terms_.shift(c);
        value[c] = corrected(shifted, spacing.inverse_gap(c), slot.pressure, slot.next_pressure[c]);
      });
      if constexpr (is_implicit(Kind) && Dim == 3) raise_pressure(r, k, spacing);
      slot.pressure = slot.next_pressure[Dim - 1];
      if (Inner && reads_base()) take_base(r, value, k);
      if (!Inner && slot.index < 0) return;
      if (const int beyond = (slot.flags & (owned - 1)) | (Dim == 3 ? beyond_faces(2, k) : 0); beyond != 0) {
        reads_ghosts() ? take_ghosts(value, slot, beyond) : mirror(value, beyond);
        terms_.close(slot.index, k);
      }
      for_axes<Dim>([&](int c) { ring_plane(k)[c * Tile::slots + slot.index] = value[c]; });
    });
  }

  MILLRACE_DEVICE void raise_pressure(int r, int k, const MarchSpacing<T, UniformAxes>& spacing) {
    Slot& slot = slots_[r];
    if (job_.raised_pressure != nullptr && k >= first_ && (Inner || slot.index >= 0)) {
      const T raised =
          terms_.raise_pressure(slot.index, k, {slot.pressure_below, slot.pressure, slot.next_pressure[2]}, spacing);
      if (Inner && k < end_ && (slot.flags & owned) != 0) job_.raised_pressure[fetched_ + slot.here] = raised;
    }
    slot.pressure_below = slot.pressure;
  }

  MILLRACE_DEVICE void take_base(int r, const T (&value)[3], int k) {
    const Slot& slot = slots_[r];
    for_axes<Dim>([&](int c) { parked_base(c, r, k) = slot.base[c]; });
    if (is_implicit(Kind) || stage_number() != 1) return;
    MaxNorm change = 0;
    for_axes<Dim>([&](int c) {
      const MaxNorm moved = to_max_norm(value[c] - wray::starting_value(slot.unprojected[c], slot.base[c]));
      change = larger(change, is_plain || (flags_in(r, k) & on_box << c) == 0 ? moved : 0);
    });
    if (owns_plane(k) && (slot.flags & owned) != 0) max_norm_ = larger(max_norm_, change);
  }

  MILLRACE_DEVICE void mirror(T (&value)[3], int beyond) const {
    for_axes<Dim>([&](int c) { value[c] = (beyond >> face_of(c, false) & 3) != 0 ? 0 : value[c]; });
    MILLRACE_UNROLL
    for (int face = 0; face < 2 * Dim; ++face) {
      if ((beyond >> face & 1) == 0) continue;
      const MirrorRule<T>& rule = job_.mirrors[face];
      for_axes<Dim>([&](int c) { value[c] = c == axis_of(face) ? value[c] : rule.sign * value[c] + rule.offset[c]; });
    }
  }

  /// The component across a low face lies on the box, and is no ghost.
  MILLRACE_DEVICE static void take_ghosts(T (&value)[3], const Slot& slot, int beyond) {
    for_axes<Dim>([&](int c) { value[c] = beyond == 1 << face_of(c, false) ? value[c] : slot.unprojected[c]; });
  }

  MILLRACE_DEVICE RingVelocity<T, Tile> velocity_around(const MarchCell& where) const {
    const int k = where.at[2];
    return {{ring_plane(k - 1) + where.index, ring_plane(k) + where.index, ring_plane(k + 1) + where.index}};
  }

  MILLRACE_DEVICE void update(int k) {
    if constexpr (finds_viscosity) {
      for_rows([&](int r) {
        const MarchCell where = cell(r, k);
        const MarchSpacing<T, UniformAxes> spacing = spacing_at(r, k);
        const FusedSubgridModel<T>& model = job_.terms.subgrid;
        const unsigned at = offset(0, k) + slots_[r].here;
        const CellFlags open = model.flags != nullptr ? model.flags[at] : CellFlags{0xff};
        const T viscosity = terms_.eddy_viscosity(where, slots_[r].widths, velocity_around(where), spacing);
        if ((slots_[r].flags & owned) == 0) return;
        model.viscosity[at] = open.is_clear<Dim>() ? viscosity : no_eddies;
        const MaxNorm rate = to_max_norm(model.rate_factor * viscosity * thinness<Dim, T>(spacing));
        max_norm_ = larger(max_norm_, open.is_clear<Dim>() ? rate : 0);
      });
    } else {
      if constexpr (advances_velocity(Kind)) advance(k);
      if (terms_.has_scalar()) for_rows([&](int r) { advance_scalar(r, k); });
    }
  }

  /// Leaves the cells beside the box's faces to AdvanceScalarBesideFaces, and writes the periodic ghosts.
  MILLRACE_DEVICE void advance_scalar(int r, int k) {
    const int faces = slots_[r].flags >> beside | (Dim == 3 ? beside_faces(2, k) : 0);
    if ((slots_[r].flags & owned) == 0 || (faces & job_.closed_faces) != 0) return;
    const FusedScalar<T>& scalar = job_.terms.scalar;
    const MarchCell where = cell(r, k);
    ScalarUpdate<T> update;
    const T change = terms_.advance_scalar(where, velocity_around(where), spacing_at(r, k), dt_, update);
    if (job_.stage == 0) max_norm_ = larger(max_norm_, to_max_norm(change));
    const unsigned at = offset(0, k) + slots_[r].here;
    scalar.result[at] = update.value;
    if (job_.stage != 2) scalar.carried[at] = update.carried;
    if (faces == 0) return;
    for_axes<Dim>([&](int d) {
      if (!job_.geometry.axes[d].wraps) return;
      const auto period = static_cast<unsigned>(layout_.cells[d] * layout_.stride(d));
      if ((faces >> face_of(d, false) & 1) != 0) scalar.result[at + period] = update.value;
      if ((faces >> face_of(d, true) & 1) != 0) scalar.result[at - period] = update.value;
    });
  }

  MILLRACE_DEVICE void advance(int k) {
    T result[slot_count][3];
    T base[slot_count][3];
    for_rows([&](int r) {
      const MarchCell where = cell(r, k);
      const RingVelocity<T, Tile> u = velocity_around(where);
      const MarchSpacing<T, UniformAxes> spacing = spacing_at(r, k);
      const int flags = flags_in(r, k);
      std::array<T, Dim> force;
      if constexpr (!is_plain) force = terms_.forces(where, u, spacing);
      for_axes<Dim>([&](int c) {
        const bool is_on_box = (flags & on_box << c) != 0;
        if constexpr (is_plain) {
          base[r][c] = reads_base() ? parked_base(c, r, k) : 0;
          const T change = dt_ * momentum_tendency<Dim>(c, u, spacing, job_.viscosity);
          result[r][c] = wray::advance(Stage, u(c), is_on_box ? 0 : change, base[r][c]);
          return;
        }
        base[r][c] = reads_base() ? parked_base(c, r, k) : (is_implicit(Kind) ? 0 : u(c));
        if constexpr (is_implicit(Kind)) {
          result[r][c] = terms_.implicit_side(c, where, u, spacing, force[c], dt_, scale_, base[r][c]);
        } else {
          const T change = dt_ * (momentum_tendency<Dim>(c, u, spacing, job_.viscosity) + force[c]);
          result[r][c] = base[r][c] + job_.weights.own * change;
          base[r][c] += T(wray::base_weight) * (is_on_box ? 0 : change);
        }
        if (is_on_box) result[r][c] = 0;  // an open face is set afterwards
      });
      if (stage_number() == 2)
        max_norm_ = larger(max_norm_, (flags & owned) != 0 ? cell_cfl_rate<Dim, T>(u, spacing) : 0);
      if constexpr (finds_divergence) note_divergence(r, result[r], r == 0 ? 0 : result[larger(r - 1, 0)][1], spacing);
    });
    if (finds_divergence) shared_.new_v[k & 1][threadIdx.x] = result[slot_count - 1][1];
    const bool writes_base = is_implicit(Kind) ? stage_number() != 2 : stage_number() == 0;
    const auto store = [&](T* vector, const T(&values)[slot_count][3]) {
      for_rows([&](int r) {
        if ((slots_[r].flags & owned) != 0)
          for_axes<Dim>([&](int c) { vector[offset(c, k) + slots_[r].here] = values[r][c]; });
      });
    };
    store(out_, result);
    if (writes_base) store(job_.base, base);
  }

  MILLRACE_DEVICE void note_divergence(int r, const T (&result)[3], T south,
                                       const MarchSpacing<T, UniformAxes>& spacing) {
    Slot& slot = slots_[r];
    const T west = __shfl_up_sync(whole_warp, result[0], 1);
    const std::array<T, 3> low{threadIdx.x % warp_size == 0 ? 0 : west, south, slot.w_below};
    slot.divergence =
        divergence<Dim, T>([&](int c, Int3 shift = {}) { return shift[c] == 0 ? result[c] : low[c]; }, spacing);
    slot.w_below = result[Dim - 1];
  }

  MILLRACE_DEVICE void store_divergence(int k) {
    if (threadIdx.x >= Tile::width) {
      slots_[0].divergence -= shared_.new_v[k & 1][threadIdx.x - Tile::width] * spacing_at(0, k).inverse_width(1);
    }
    for_rows([&](int r) {
      if ((slots_[r].flags & owned) != 0) job_.divergence[offset(0, k) + slots_[r].here] = slots_[r].divergence;
    });
  }

  const MarchJob<T>& job_;
  const Layout& layout_;
  MarchShared<T, Dim, Tile>& shared_;
  Terms terms_;
  const T* in_ = nullptr;
  T* out_ = nullptr;
  unsigned fetched_ = 0;  ///< the offsets of the plane that fetch() took last, and of the next
  unsigned above_ = 0;
  T dt_ = 0;
  T scale_ = 0;
  int first_ = Dim == 3 ? layout_.first_layer + blockIdx.z * job_.planes : 0;
  int end_ = Dim == 3 ? smaller(first_ + job_.planes, layout_.first_layer + layout_.layers) : 1;
  MaxNorm max_norm_ = 0;
  Slot slots_[slot_count];
};

template <class T, int Dim, MarchKind Kind, int UniformAxes, int Stage = 0>
__global__ void __launch_bounds__(MarchTileFor<T, Dim, Kind>::threads, resident_march_blocks(Kind, Dim))
    march_kernel(const __grid_constant__ MarchJob<T> job) {
  using Tile = MarchTileFor<T, Dim, Kind>;
  extern __shared__ __align__(16) std::byte march_shared[];
  auto& shared = *reinterpret_cast<MarchShared<T, Dim, Tile>*>(march_shared);
  if constexpr (UniformAxes < Dim) {
    const Int3 size{Tile::width, Tile::height, job.planes};
    const Int3 block{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)};
    for_axes<Dim>([&](int d) {
      if (d < UniformAxes || threadIdx.x >= TileTables<T>::length) return;
      const AxisTables<T>& axis = job.geometry.axes[d];
      const int first = block[d] * size[d] + (d == 2 ? job.geometry.layout.first_layer : 0);
      const int i = smaller<int>(first + threadIdx.x - 1, job.geometry.layout.cells[d]);
      shared.tables.axes[d][threadIdx.x] = {axis.inverse_width[i], axis.inverse_gap[i], axis.skew[i]};
    });
    __syncthreads();
  }
  const auto march = [&](auto clear) {
    // After a shuffle the compiler knows that a warp does not part here, and keeps the counters out of its lanes. That
    // spares the registers which the terms need.
    return (Kind == MarchKind::plain ? threadIdx.x : __shfl_sync(whole_warp, threadIdx.x, 0)) < Tile::inner_threads
               ? Marcher<T, Dim, Kind, UniformAxes, Stage, true, decltype(clear)::value>(job, shared).march()
               : Marcher<T, Dim, Kind, UniformAxes, Stage, false, decltype(clear)::value>(job, shared).march();
  };
  // In 2D, minding the faces is a third of the work. The halo reads the pressure one cell further.
  const Int3& cells = job.geometry.layout.cells;
  const bool is_clear = Dim == 2 && blockIdx.x > 0 && blockIdx.y > 0 && (blockIdx.x + 1) * Tile::width + 1 < cells[0] &&
                        (blockIdx.y + 1) * Tile::height + 1 < cells[1];
  const MaxNorm max_norm = is_clear ? march(std::bool_constant < Dim == 2 > {}) : march(std::false_type{});
  release_next();
  const int stage = Kind == MarchKind::plain ? Stage : job.stage;
  if constexpr (Kind == MarchKind::eddy_viscosity) {
    if (job.terms.subgrid.rate_factor != 0) raise_max_norm(&job.clock->eddy_rate, max_norm);
  } else if (stage == 0 ? carries_scalar(Kind) && job.terms.scalar.is_wanted
                        : advances_velocity(Kind) && (stage == 2 || !is_implicit(Kind))) {
    raise_max_norm(stage == 2 ? &job.clock->max_cfl_rate : &job.clock->max_change, max_norm);
  }
}

}  // namespace millrace
