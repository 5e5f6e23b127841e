// The shapes, the arguments and the shared memory of the marching kernel in march.cuh.
#pragma once

#include "kernels/grid/faces.hpp"
#include "kernels/overlap.cuh"
#include "kernels/step/implicit.hpp"
#include "kernels/step/unprojected.hpp"
#include "kernels/terms/flow_rate.hpp"
#include "kernels/terms/fused_terms.hpp"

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

/// What a march computes from the corrected velocity. Each is a kernel of its own, since each costs registers.
enum class MarchKind : std::uint8_t {
  plain,     ///< a stage in base form, with no terms, between faces that it can mirror
  forced,    ///< the same with forces, a flow rate, and any faces
  subgrid,   ///< that with the stress of an eddy viscosity too
  implicit,  ///< the right-hand side for a stage whose viscosity is implicit along the last axis
  implicit_subgrid,
  eddy_viscosity,
  scalar,
};

constexpr bool is_implicit(MarchKind kind) {
  return kind == MarchKind::implicit || kind == MarchKind::implicit_subgrid;
}
constexpr bool has_subgrid_stress(MarchKind kind) {
  return kind == MarchKind::subgrid || kind == MarchKind::implicit_subgrid;
}

constexpr bool advances_velocity(MarchKind kind) {
  return kind != MarchKind::eddy_viscosity && kind != MarchKind::scalar;
}
/// Beside the subgrid stress a scalar would spill, and cost a tenth of the step even where there is none.
constexpr bool carries_scalar(MarchKind kind) {
  return kind == MarchKind::forced || kind == MarchKind::implicit || kind == MarchKind::scalar;
}

/// Whether a kind would spill the registers that the plain one has. It then gets a third more, and fewer threads.
constexpr bool is_heavy(MarchKind kind) {
  return is_implicit(kind) || has_subgrid_stress(kind) || kind == MarchKind::scalar;
}

constexpr int resident_march_blocks(MarchKind kind, int dimensions) {
  return dimensions == 3 || is_heavy(kind) ? 2 : 3;
}

constexpr int march_tile_height(MarchKind kind) { return is_heavy(kind) ? 6 : 8; }

/// In 2D no march spreads the cost of a block's start, so a thread takes as many rows as its registers hold.
template <class T, int Dim, MarchKind Kind>
using MarchTileFor =
    std::conditional_t<Dim == 3, MarchTile<sizeof(T) == 8 ? 32 : 64, march_tile_height(Kind), sizeof(T) == 8 ? 1 : 2>,
                       std::conditional_t<sizeof(T) == 4, MarchTile<64, 16, 4>, MarchTile<64, 8, 2>>>;

/// A tangential ghost value is sign * its mirror image + offset.
template <class T>
struct MirrorRule {
  T sign;
  std::array<T, 3> offset;
};

/// Which entries the indices beyond an axis's ends show. In a tile that overhangs the box, any will do.
struct AxisEnds {
  int before;  ///< the entry of index -1
  int period;  ///< or 0
  int last;    ///< entry that may be read

  MILLRACE_DEVICE int source(int index, int cells) const {
    return index < 0 ? before : smaller(index - (index >= cells ? period : 0), last);
  }
};

/// Each vector's components lie `layout.size` apart, and all three within 2^32 entries: offsets of 64 bits would spill.
/// They are unsigned, so the pointers address the starts of the arrays, and not their first cells.
template <class T>
struct MarchJob {
  static constexpr int most_fields = 2 + FusedForces<T>::most_buoyant;  // no kind reads all the others

  Geometry<T> geometry;
  std::array<T*, 2> buffers;
  T* base;
  const T* pressure;
  T* divergence;  ///< partial: see PartialDivergence
  Clock* clock;
  std::array<AxisEnds, 3> ends;
  std::array<MirrorRule<T>, face_count> mirrors;
  std::array<T, 3> inverse_width;  ///< of the uniform axes
  T viscosity;
  int planes;             ///< to a block
  int prefetch_distance;  ///< in planes, or in 2D in tiles along y

  // The plain kind reads none of these.
  int stage;  ///< that it takes, or for the eddy viscosity the number that are done
  wray::Weights<T> weights;
  bool follows_swaps;  ///< see BufferChoice
  bool runs_while_idle;
  bool reads_ghosts;  ///< in place of the mirrors: see FillFusedGhosts
  const MeanPressureGradient* gradient;
  FusedTerms<T> terms;
  /// Those that the stencils read around a cell: the eddy viscosity, the held pressure and the scalars.
  std::array<const T*, most_fields> fields;
  int field_count;
  int scalar_field;  ///< among those
  /// Those of which a cell reads its own entry, from the rank's first layer on, and the place of each kind among them,
  /// or -1.
  std::array<ProductField<T>, 8> tables;
  int table_count;
  Int3 force_tables;
  int stored_table;  ///< the first of the stored force's
  int source_table;
  int carried_table;
  int closed_faces;  ///< a bit for each that is not periodic
  /// Unless null, the held pressure lacks the last solve's share, and the kernel writes the sum here.
  T* raised_pressure;
  HeldPressureRise<T> rise;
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
struct alignas(16) MarchShared {
  T ring[Dim == 3 ? ring_planes : 1][Dim * Tile::slots];
  T new_v[2][Tile::inner_threads];                        ///< of each thread's last row, in alternate planes
  T base[Dim - 1][Dim][Tile::rows][Tile::inner_threads];  ///< from a plane's staging to its update; spares registers
  TileTables<T> tables;
};

/// The terms' part follows it: these, a ring for each of the job's fields, and room for the entries of the forces'
/// tables.
template <class T, int Dim, class Tile>
struct MarchTermsShared {
  static constexpr int field_size = (Dim == 3 ? ring_planes : 1) * Tile::slots;
  static constexpr int entries_size = (Dim - 1) * Tile::rows * Tile::inner_threads;

  /// Along the last axis: of the forces and the scalar's source, or of the subgrid model's widths.
  T profiles[4][TileTables<T>::length];
  T rise_weights[2];
  T shift[3];
  T mean_gradient[3];

  static int bytes(const MarchJob<T>& job) {
    return sizeof(MarchTermsShared) + (job.field_count * field_size + job.table_count * entries_size) * sizeof(T);
  }
};

template <class T, class Tile>
struct RingVelocity {
  std::array<const T*, 3> planes;  ///< the cell's slot in the planes below, here and above

  MILLRACE_DEVICE T operator()(int c, Int3 shift = {}) const {
    return planes[shift[2] + 1][c * Tile::slots + shift[1] * Tile::pitch + shift[0]];
  }
};

}  // namespace millrace
