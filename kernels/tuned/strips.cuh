// The fused stage of a small 2D grid, where launches cost more than arithmetic.
//
// A block owns a strip of two whole rows, with a thread for each column. It transforms the pressure back, corrects the
// velocity, advances it, and transforms the divergence forward, so a stage is this kernel and the line solves. Rows
// that need a dense pass leave the transforms to other kernels.
//
// The ends of x may be periodic, wall or slip; those of y also inflow, and one outflow. No face changes in time.
#pragma once

#include "kernels/tuned/strip_column.cuh"

namespace millrace {

/// The transforms of a strip of N columns. Line l takes the window's rows 2 l and 2 l + 1.
template <class T, int N>
class StripTransforms {
 public:
  static constexpr int points = 4;
  using Transform = RealTransform<T, N, points>;

  /// A line of several warps has a barrier of its own.
  struct Exchange : RowExchange<T, N, points> {
    MILLRACE_DEVICE void sync() const {
      if constexpr (Transform::threads <= warp_size) {
        __syncwarp();
      } else {
        asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.x / Transform::threads), "n"(Transform::threads)
                     : "memory");
      }
    }
  };

  struct Shared {
    Complex<T> lines[Transform::threads < warp_size ? 4 : 3][Exchange::slots];  // a fourth fills up a warp
  };

  MILLRACE_DEVICE StripTransforms(const StripJob<T>& job, Shared& shared)
      : job_(job),
        shared_(shared),
        line_(threadIdx.x / Transform::threads),
        transform_(job.tables, threadIdx.x % Transform::threads) {}

  /// Every block pairs the same rows, so all see the same pressure to the last bit.
  MILLRACE_DEVICE void restore_pressure(int row) {
    if (threadIdx.x / warp_size * warp_size < 3 * Transform::threads) {
      const Layout& layout = job_.geometry.layout;
      const int first = larger(row, 0) / 2 * 2;
      const T* const first_row = job_.pressure + first * layout.row;
      const T* const second_row = job_.pressure + smaller(first + 1, layout.cells[1] - 1) * layout.row;
      const Exchange exchange{{shared_.lines[line_]}};
      Complex<T> cells[points];
      int count = 0;
      transform_.backward(
          exchange, [&](int i) { return Complex<T>{first_row[i], second_row[i]}; },
          [&](int /*i*/, Complex<T> value) { cells[count++] = value; });
      exchange.sync();
      Transform::for_points([&](int e) { shared_.lines[line_][transform_.point(e)] = cells[e]; });
    }
    __syncthreads();
  }

  MILLRACE_DEVICE int line() const { return line_; }
  MILLRACE_DEVICE T pressure(int r, int i) const {
    return r % 2 == 0 ? shared_.lines[r / 2][i].re : shared_.lines[r / 2][i].im;
  }

  template <class Load, class Store>
  MILLRACE_DEVICE void forward(const Load& load, const Store& store) const {
    if (threadIdx.x >= larger(warp_size, +Transform::threads)) return;
    typename Transform::Values v;
    transform_.gather(v, load);
    transform_.forward(v, Exchange{{shared_.lines[line_]}});
    if (line_ == 0) Transform::for_points([&](int e) { store(transform_.point(e), v[e]); });
  }

 private:
  const StripJob<T>& job_;
  Shared& shared_;
  int line_;
  Transform transform_;
};

/// Without transforms.
template <class T>
class StripTransforms<T, 0> {
 public:
  struct Shared {};
  MILLRACE_DEVICE StripTransforms(const StripJob<T>& /*job*/, Shared& /*shared*/) {}
};

/// N is the number of columns if the kernel transforms them, else 0. The limit on registers leaves room on the
/// multiprocessor for the next kernel to start early.
template <class T, int N>
__global__ void __maxnreg__(160) strip_kernel(const __grid_constant__ StripJob<T> job) {
  constexpr int capacity = N > 0 ? N : longest_strip;
  using Column = StripColumn<T, capacity>;
  __shared__ typename Column::Window window;
  __shared__ typename StripTransforms<T, N>::Shared transform_space;
  __shared__ Complex<T> new_u[capacity];
  __shared__ Complex<T> new_dv_dy[capacity];
  const Layout& layout = job.geometry.layout;
  Column column(job, window);
  StripTransforms<T, N> transforms(job, transform_space);
  __syncthreads();
  wait_for_previous();
  release_next();

  const bool idle = job.clock->idle != 0;
  const T dt = T(job.clock->dt);
  column.fetch();
  if constexpr (N > 0) {
    transforms.restore_pressure(column.stored_row(2 * smaller(transforms.line(), 2)));
    column.correct([&](int r, int i) { return transforms.pressure(r, i); });
  } else {
    column.correct([&](int r, int i) { return job.pressure[static_cast<int>(layout.row) * column.stored_row(r) + i]; });
  }
  __syncthreads();
  if (job.stage == StripJob<T>::settle) {
    column.keep_corrected();
    column.store();
    return;
  }
  if (idle) return;

  column.advance(dt);
  if (column.is_active()) {
    new_u[column.column()] = column.result_u();
    new_dv_dy[column.column()] = column.result_dv_dy();
  }
  column.store();
  if (job.stage == 0) {
    __syncthreads();
  } else {
    raise_max_norm(job.stage == 1 ? &job.clock->max_change : &job.clock->max_cfl_rate,
                   column.max_norm());  // has a barrier too
  }

  const auto divergence = [&](int i) {
    // A wall's u is zero at both ends, so the last column stands in for the first one's neighbour there as well.
    const Complex<T> difference = new_u[i] - new_u[i > 0 ? i - 1 : layout.cells[0] - 1];
    return Complex<T>{difference.re * column.inverse_width(), difference.im * column.inverse_width()} + new_dv_dy[i];
  };
  const auto store = [&](int i, Complex<T> value) {
    job.divergence[layout({i, Column::row(2), 0})] = value.re;
    if (Column::row(3) < layout.cells[1]) job.divergence[layout({i, Column::row(3), 0})] = value.im;
  };
  if constexpr (N > 0) {
    transforms.forward(divergence, store);
  } else if (column.is_active()) {
    store(column.column(), divergence(column.column()));
  }
}

}  // namespace millrace
