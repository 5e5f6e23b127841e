// The fused stage of a large grid: the last stage's correction, the momentum equation, the Runge-Kutta update and
// most of the divergence, in one pass.
//
// A block owns a tile in x and y, and marches along z. Each turn it corrects one plane, halo and ghosts included, into
// a ring in shared memory, and applies the general stencil to the plane below. Its last warps only stage the halo and
// prefetch. Faces may be periodic, slip, or walls of uniform velocity. In 2D there is one plane, and no march.
#pragma once

#include "kernels/grid/faces.hpp"
#include "kernels/overlap.cuh"
#include "kernels/step/momentum.hpp"
#include "kernels/step/unprojected.hpp"

namespace millrace {

template <int Width, int Height, int RowsPerThread>
struct MarchTile {
  static constexpr int width = Width;
  static constexpr int height = Height;
  static constexpr int rows = RowsPerThread;
  static constexpr int pitch = width + 2;
  static constexpr int slots = pitch * (height + 2);
  static constexpr int halo_slots = slots - width * height;
  static constexpr int inner_threads = width * height / rows;
  // Two warps take the halo, with several slots to a thread. A third would cost every thread a sixth of its registers.
  static constexpr int halo_threads = 2 * warp_size;
  static constexpr int halo_rounds = divide_up(halo_slots, halo_threads);
  static constexpr int threads = inner_threads + halo_threads;

  MILLRACE_DEVICE static bool is_spare(int thread, int r) {
    return thread - inner_threads + r * halo_threads >= halo_slots;
  }

  /// Where in the tile a thread's slot r lies. Spare halo slots repeat the last one.
  template <bool Inner>
  MILLRACE_DEVICE static Int3 place(int thread, int r) {
    if (Inner) return {thread % width, thread / width * rows + r, 0};
    const int h = smaller(thread - inner_threads + r * halo_threads, halo_slots - 1);
    if (h < 2 * width) return {h % width, h < width ? -1 : height, 0};
    return {h % 2 == 0 ? -1 : width, (h - 2 * width) / 2 - 1, 0};
  }
};

/// A tangential ghost value is sign * its mirror image + offset.
template <class T>
struct MirrorRule {
  T sign;
  std::array<T, 3> offset;
};

/// Each vector's components lie `layout.size` apart, and all three within 2^32 entries: offsets of 64 bits would spill.
template <class T>
struct MarchJob {
  Geometry<T> geometry;
  std::array<T*, 2> buffers;
  T* base;
  const T* pressure;
  T* divergence;  ///< partial: see PartialDivergence
  Clock* clock;
  std::array<MirrorRule<T>, face_count> mirrors;
  std::array<T, 3> inverse_width;  ///< of the uniform axes
  T viscosity;
  int planes;  ///< to a block
  int prefetch_distance;
};

/// The spacing along each axis of a block, from the index before its first. No block spans more than 64 cells.
template <class T>
struct TileTables {
  static constexpr int length = 64 + 2;
  struct Entry {
    T inverse_width, inverse_gap, skew;
  };
  Entry axes[3][length];
};

/// The first `UniformAxes` axes are uniform, and need no tables.
template <class T, int UniformAxes>
struct MarchSpacing {
  const MarchJob<T>& job;
  const TileTables<T>& tables;
  Int3 at;  ///< in the tables

  MILLRACE_DEVICE T inverse_width(int d, int shift = 0) const {
    return d < UniformAxes ? job.inverse_width[d] : tables.axes[d][at[d] + shift].inverse_width;
  }
  MILLRACE_DEVICE T inverse_gap(int d, int shift = 0) const {
    return d < UniformAxes ? job.inverse_width[d] : tables.axes[d][at[d] + shift].inverse_gap;
  }
  MILLRACE_DEVICE T twice_at_face(int d, T here, T next) const {
    return d < UniformAxes ? here + next : twice_mean(tables.axes[d][at[d]].skew, here, next);
  }
};

constexpr int ring_planes = 4;  // three to read, and one to fill without a second barrier

template <class T, int Dim, class Tile>
struct MarchShared {
  T ring[Dim == 3 ? ring_planes : 1][Dim * Tile::slots];
  T new_v[2][Tile::inner_threads];                        ///< of each thread's last row, in alternate planes
  T base[Dim - 1][Dim][Tile::rows][Tile::inner_threads];  ///< from a plane's staging to its update; spares registers
  TileTables<T> tables;
};

template <class T, class Tile>
struct RingVelocity {
  std::array<const T*, 3> planes;  ///< the cell's slot in the planes below, here and above

  MILLRACE_DEVICE T operator()(int c, Int3 shift = {}) const {
    return planes[shift[2] + 1][c * Tile::slots + shift[1] * Tile::pitch + shift[0]];
  }
};

MILLRACE_DEVICE void prefetch_to_l2(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

/// One thread's share of the march, in the tile or in its halo.
template <class T, int Dim, class Tile, int UniformAxes, int Stage, bool Inner>
class Marcher {
 public:
  MILLRACE_DEVICE Marcher(const MarchJob<T>& job, MarchShared<T, Dim, Tile>& shared)
      : job_(job), layout_(job.geometry.layout), shared_(shared) {
    for_rows([&](int r) {
      const Int3 place = Tile::template place<Inner>(threadIdx.x, r);
      const int i = blockIdx.x * Tile::width + place[0];
      const int j = blockIdx.y * Tile::height + place[1];
      const auto row = static_cast<int>(layout_.row);
      Slot& slot = slots_[r];
      slot.index = !Inner && Tile::is_spare(threadIdx.x, r) ? -1 : (place[1] + 1) * Tile::pitch + place[0] + 1;
      slot.here = source(1, j) * row + source(0, i);
      slot.next[0] = source(1, j) * row + source(0, i + 1);
      slot.next[1] = source(1, j + 1) * row + source(0, i);
      slot.flags =
          beyond_faces(0, i) | beyond_faces(1, j) | (i < layout_.cells[0] && j < layout_.cells[1] ? owned : 0) |
          (i == job.geometry.axes[0].end_face ? on_wall : 0) | (j == job.geometry.axes[1].end_face ? 2 * on_wall : 0);
    });
  }

  /// Returns the largest change (stage 1) or CFL rate (stage 2).
  MILLRACE_DEVICE MaxNorm march() {
    wait_for_previous();
    const int swapped = job_.clock->swapped;
    dt_ = T(job_.clock->dt);
    if (job_.clock->idle != 0) return 0;
    in_ = job_.buffers[(swapped + Stage) % 2];
    out_ = job_.buffers[(swapped + Stage + 1) % 2];
    const int lowest = Dim == 3 ? first_ - 1 : 0;
    for_rows([&](int r) { slots_[r].pressure = job_.pressure[offset(0, source(2, lowest)) + slots_[r].here]; });
    fetch(lowest);
    if constexpr (Dim == 2) {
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
        if (Inner && k > first_ + 1) store_divergence(k - 2);
        if (Inner && k > first_) update(k - 1);
      }
    }
    barrier();
    if (Inner) store_divergence(end_ - 1);
    return max_norm_;
  }

 private:
  static constexpr bool reads_base = Inner && Stage != 0;
  static constexpr int slot_count = Inner ? Tile::rows : Tile::halo_rounds;

  // A slot's flags: one bit for each face that it lies beyond, then these.
  static constexpr int owned = 1 << face_count;
  static constexpr int on_wall = owned << 1;  // one bit for each component

  struct Slot {
    int index;  ///< in a plane of the ring
    unsigned here;
    unsigned next[2];
    int flags;
    T unprojected[3];
    T pressure;
    T next_pressure[3];
    T base[3] = {};  ///< loaded with the rest, since a later load would hold up the wait for them
    T divergence;    ///< but for the term of the row before, which comes through shared memory
    T w_below = 0;
  };

  template <class Body>
  MILLRACE_DEVICE static void for_rows(const Body& body) {
    MILLRACE_UNROLL
    for (int r = 0; r < slot_count; ++r) body(r);
  }

  MILLRACE_DEVICE bool owns_plane(int k) const { return k >= first_ && k < end_; }

  /// The cell that an index shows. Past the first ghost's neighbour, in a tile that overhangs the box, any will do.
  MILLRACE_DEVICE int source(int axis, int index) const {
    const int n = layout_.cells[axis];
    const bool periodic = job_.geometry.axes[axis].periodic;
    if (index < 0) return periodic ? n - 1 : 0;
    return smaller(periodic && index >= n ? index - n : index, n - 1);
  }

  MILLRACE_DEVICE int beyond_faces(int axis, int index) const {
    if (job_.geometry.axes[axis].periodic || (index >= 0 && index < layout_.cells[axis])) return 0;
    return 1 << face_of(axis, index >= 0);
  }

  MILLRACE_DEVICE unsigned offset(int c, int k) const {
    return c * static_cast<unsigned>(layout_.size) + k * static_cast<unsigned>(layout_.plane);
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

  MILLRACE_DEVICE void fetch(int k) {
    const int plane = source(2, k);
    const int above = source(2, k + 1);
    for_rows([&](int r) {
      Slot& slot = slots_[r];
      for_axes<Dim>([&](int c) {
        slot.unprojected[c] = in_[offset(c, plane) + slot.here];
        if (reads_base && owns_plane(k)) slot.base[c] = job_.base[offset(c, plane) + slot.here];
        slot.next_pressure[c] =
            job_.pressure[c == 2 ? offset(0, above) + slot.here : offset(0, plane) + slot.next[c % 2]];
      });
    });
  }

  /// One cache line to a thread, of what fetch(k) will load.
  MILLRACE_DEVICE void prefetch(int k) const {
    constexpr int line = 128 / sizeof(T);
    constexpr int per_row = Tile::width / line;
    constexpr int per_array = per_row * Tile::height;
    const int thread = threadIdx.x - Tile::inner_threads;
    const int j = smaller<int>(blockIdx.y * Tile::height + thread % per_array / per_row, layout_.cells[1] - 1);
    const unsigned at = j * static_cast<unsigned>(layout_.row) + blockIdx.x * Tile::width + thread % per_row * line;
    static_assert(4 * per_array == Tile::halo_threads);
    const int c = thread / per_array;
    prefetch_to_l2(c == 3 ? job_.pressure + (offset(0, k + 1) + at) : in_ + (offset(c, k) + at));
    if (Stage != 0 && c < 3) prefetch_to_l2(job_.base + (offset(c, k) + at));
  }

  /// Corrects the fetched plane into the ring.
  MILLRACE_DEVICE void stage(int k) {
    for_rows([&](int r) {
      Slot& slot = slots_[r];
      const MarchSpacing<T, UniformAxes> spacing = spacing_at(r, k);
      T value[3];
      for_axes<Dim>([&](int c) {
        value[c] = corrected(slot.unprojected[c], spacing.inverse_gap(c), slot.pressure, slot.next_pressure[c]);
      });
      slot.pressure = slot.next_pressure[Dim - 1];
      if (reads_base) take_base(r, value, k);
      if (const int beyond = (slot.flags & (owned - 1)) | (Dim == 3 ? beyond_faces(2, k) : 0); beyond != 0)
        mirror(value, beyond);
      if (Inner || slot.index >= 0)
        for_axes<Dim>([&](int c) { ring_plane(k)[c * Tile::slots + slot.index] = value[c]; });
    });
  }

  MILLRACE_DEVICE void take_base(int r, const T (&value)[3], int k) {
    const Slot& slot = slots_[r];
    MaxNorm change = 0;
    for_axes<Dim>([&](int c) {
      parked_base(c, r, k) = slot.base[c];
      change = larger(change, to_max_norm(value[c] - wray::starting_value(slot.unprojected[c], slot.base[c])));
    });
    if (Stage == 1 && owns_plane(k) && (slot.flags & owned) != 0) max_norm_ = larger(max_norm_, change);
  }

  MILLRACE_DEVICE void mirror(T (&value)[3], int beyond) const {
    MILLRACE_UNROLL
    for (int face = 0; face < 2 * Dim; ++face) {
      if ((beyond >> face & 1) == 0) continue;
      const MirrorRule<T>& rule = job_.mirrors[face];
      for_axes<Dim>([&](int c) { value[c] = c == axis_of(face) ? 0 : rule.sign * value[c] + rule.offset[c]; });
    }
  }

  MILLRACE_DEVICE void update(int k) {
    T result[slot_count][3];
    T base[slot_count][3];
    for_rows([&](int r) {
      Slot& slot = slots_[r];
      const int index = slots_[0].index + r * Tile::pitch;  // spelled so that a thread's rows share their loads
      const RingVelocity<T, Tile> u{{ring_plane(k - 1) + index, ring_plane(k) + index, ring_plane(k + 1) + index}};
      const MarchSpacing<T, UniformAxes> spacing = spacing_at(r, k);
      const int flags = slot.flags | (k == job_.geometry.axes[2].end_face ? 4 * on_wall : 0);
      if (Stage == 2) max_norm_ = larger(max_norm_, (flags & owned) != 0 ? cell_cfl_rate<Dim, T>(u, spacing) : 0);
      for_axes<Dim>([&](int c) {
        if (Stage != 0) base[r][c] = parked_base(c, r, k);
        const T change = dt_ * momentum_tendency<Dim>(c, u, spacing, job_.viscosity);
        result[r][c] = wray::advance(Stage, u(c), (flags & on_wall << c) != 0 ? 0 : change, base[r][c]);
      });

      const T west = __shfl_up_sync(whole_warp, result[r][0], 1);
      const std::array<T, 3> low{threadIdx.x % warp_size == 0 ? 0 : west, r == 0 ? 0 : result[larger(r - 1, 0)][1],
                                 slot.w_below};
      slot.divergence =
          divergence<Dim, T>([&](int c, Int3 shift = {}) { return shift[c] == 0 ? result[r][c] : low[c]; }, spacing);
      slot.w_below = result[r][Dim - 1];
    });
    shared_.new_v[k & 1][threadIdx.x] = result[slot_count - 1][1];
    for_rows([&](int r) {
      if ((slots_[r].flags & owned) == 0) return;
      for_axes<Dim>([&](int c) {
        const unsigned at = offset(c, k) + slots_[r].here;
        out_[at] = result[r][c];
        if (Stage == 0) job_.base[at] = base[r][c];
      });
    });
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
  const T* in_ = nullptr;
  T* out_ = nullptr;
  T dt_ = 0;
  int first_ = blockIdx.z * job_.planes;
  int end_ = smaller(first_ + job_.planes, layout_.cells[2]);
  MaxNorm max_norm_ = 0;
  Slot slots_[slot_count];
};

template <class T, int Dim, class Tile, int UniformAxes, int Stage>
__global__ void __launch_bounds__(Tile::threads, Dim == 3 ? 2 : 3)
    march_kernel(const __grid_constant__ MarchJob<T> job) {
  extern __shared__ __align__(16) std::byte march_shared[];
  auto& shared = *reinterpret_cast<MarchShared<T, Dim, Tile>*>(march_shared);
  if constexpr (UniformAxes < Dim) {
    const Int3 size{Tile::width, Tile::height, job.planes};
    const Int3 block{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)};
    for_axes<Dim>([&](int d) {
      if (d < UniformAxes || threadIdx.x >= TileTables<T>::length) return;
      const AxisTables<T>& axis = job.geometry.axes[d];
      const int i = smaller<int>(block[d] * size[d] + threadIdx.x - 1, job.geometry.layout.cells[d]);
      shared.tables.axes[d][threadIdx.x] = {axis.inverse_width[i], axis.inverse_gap[i], axis.skew[i]};
    });
    __syncthreads();
  }
  const MaxNorm max_norm = threadIdx.x < Tile::inner_threads
                               ? Marcher<T, Dim, Tile, UniformAxes, Stage, true>(job, shared).march()
                               : Marcher<T, Dim, Tile, UniformAxes, Stage, false>(job, shared).march();
  release_next();
  if (Stage != 0) raise_max_norm(Stage == 1 ? &job.clock->max_change : &job.clock->max_cfl_rate, max_norm);
}

}  // namespace millrace
