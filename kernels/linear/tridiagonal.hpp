// The pressure equation along the last axis, once the other axes are diagonal. For each column, with eigenvalue -mu:
//
//   link[k-1] (p[k-1] - p[k]) + link[k] (p[k+1] - p[k]) - (mu width[k] + leak[k]) p[k] = width[k] rhs[k]
//
// Indices wrap. link[n-1] is zero unless the axis is periodic; `leak` ties an end cell to a pressure face.
// The matrix factors into two cyclic bidiagonal ones, so one pair of sweeps serves every kind of end.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "kernels/step/clock.hpp"

namespace millrace {

template <class T>
struct alignas(4 * sizeof(T)) TridiagonalRow {
  T width;
  T link;
  T leak;
};

/// Eliminates one row and returns its inverse pivot. `excess` is what the rows so far add to the diagonal; carrying
/// that in place of the pivot leaves only sums of positive terms, so smooth modes keep their digits.
template <class T>
MILLRACE_HD T eliminate(const TridiagonalRow<T>& row, T mu, T& excess) {
  const T own = mu * row.width + row.leak + excess;
  const T inverse_pivot = 1 / (row.link + own);
  excess = row.link * own * inverse_pivot;
  return inverse_pivot;
}

/// What implicit diffusion adds to mu: (1 - b L) x = r is (L - 1 / b) y = r, with x = -y / b.
MILLRACE_HD double shift_of(const Spread& spread) { return spread.clock != nullptr ? 1 / spread() : 0; }

template <class T>
struct AddShifted {
  Layout layout;
  Spread spread;
  const T* before;
  T* field;

  MILLRACE_HD void operator()(Int3 at) const {
    field[layout(at)] = before[layout(at)] - T(shift_of(spread)) * field[layout(at)];
  }
};

/// The factors of all columns. Column (i, j) is number i + j * next_row.
template <class T>
struct TridiagonalFactors {
  const TridiagonalRow<T>* rows;
  T* mu;       ///< per column
  T* closure;  ///< per column: 1 / (1 - what a full turn passes on)
  T* table;    ///< [k / stored_every][column]: inverse pivots if every row is stored, else the excess before row k
  int stored_every;
  int length;
  int across;
  int next_row;  ///< `across`, or 0 if all values of j share their factors
  int columns;
  bool singular;  ///< no pressure face: column 0 is fixed by setting its last unknown to zero
  bool periodic;
};

/// Fills TridiagonalFactors in double precision, for `Lanes` neighbouring columns.
template <class T, int Lanes>
struct FactorTridiagonal {
  using Values = std::array<double, Lanes>;

  TridiagonalFactors<T> factors;
  const TridiagonalRow<double>* rows;
  const double* mu_x;
  const double* mu_y;
  Spread spread;

  MILLRACE_HD void operator()(Int3 at) const {
    const int first = at[0] * Lanes;
    const int lanes = Lanes == 1 ? 1 : smaller(Lanes, factors.across - first);
    const int column = first + at[1] * factors.next_row;
    const bool pinned = factors.singular && column == 0;  // the first lane
    const int last = factors.length - 1;
    Values mu{};
    Values passed{};
    for (int lane = 0; lane < lanes; ++lane) {
      mu[lane] = mu_x[first + lane] + mu_y[at[1]] + shift_of(spread);
      passed[lane] = 1;
    }
    Values excess = factors.periodic ? periodic_excess(mu, lanes) : Values{};
    if (pinned && factors.periodic) excess[0] = rows[last].link;
    for (int k = 0; k <= last; ++k) {
      const TridiagonalRow<double> row = rows[k];
      const Values before = excess;
      Values inverse_pivot{};
      for (int lane = 0; lane < lanes; ++lane) inverse_pivot[lane] = eliminate(row, mu[lane], excess[lane]);
      if (pinned && k == last) inverse_pivot[0] = 0;
      for (int lane = 0; lane < lanes; ++lane) passed[lane] = flushed(passed[lane] * row.link * inverse_pivot[lane]);
      if (k % factors.stored_every != 0) continue;
      T* stored = factors.table + Offset{k / factors.stored_every} * factors.columns + column;
      for (int lane = 0; lane < lanes; ++lane)
        stored[lane] = T(factors.stored_every == 1 ? inverse_pivot[lane] : before[lane]);
    }
    for (int lane = 0; lane < lanes; ++lane) {
      factors.mu[column + lane] = T(mu[lane]);
      factors.closure[column + lane] = T(1 / (1 - passed[lane]));
    }
  }

  /// Subnormal numbers are slow on a CPU.
  MILLRACE_HD static double flushed(double value) { return value < 1e-100 ? 0 : value; }

  /// The excess that returns to itself after a full turn: the fixed point of s -> (a s + b) / (c s + 1).
  MILLRACE_HD Values periodic_excess(const Values& mu, int lanes) const {
    Values a{};
    Values b{};
    Values c{};
    for (int lane = 0; lane < lanes; ++lane) a[lane] = 1;
    for (int k = 0; k < factors.length; ++k) {
      const TridiagonalRow<double> row = rows[k];
      for (int i = 0; i < lanes; ++i) {
        const double own = mu[i] * row.width;
        const double scale = 1 / (b[i] + row.link + own);
        const double next_a = row.link * (a[i] + own * c[i]) * scale;
        c[i] = (a[i] + (row.link + own) * c[i]) * scale;
        b[i] = row.link * (b[i] + own) * scale;
        a[i] = next_a;
      }
    }
    for (int i = 0; i < lanes; ++i) b[i] = 2 * b[i] / (1 - a[i] + std::sqrt((1 - a[i]) * (1 - a[i]) + 4 * b[i] * c[i]));
    return b;
  }
};

/// Solves `Lanes` neighbouring columns in place: one on a GPU, a few vectors' worth on a CPU.
template <class T, int Lanes>
struct SolveTridiagonal {
  TridiagonalFactors<T> factors;
  T* field;
  Offset row_stride;   ///< between values of j
  Offset line_stride;  ///< between values of k
  T scale;             ///< of the right-hand side

  MILLRACE_HD void operator()(Int3 at) const {
    const int first = at[0] * Lanes;
    const int lanes = Lanes == 1 ? 1 : smaller(Lanes, factors.across - first);
    const int column = first + at[1] * factors.next_row;
    std::array<T, Lanes> carry{};

    const auto sweep = [&](bool forward, bool store) {
      for (int step = 0; step < factors.length; ++step) {
        const int k = forward ? step : factors.length - 1 - step;
        const TridiagonalRow<T> row = factors.rows[k];
        const T source = -scale * row.width;
        const T* inverse_pivot = factors.table + Offset{k} * factors.columns + column;
        T* values = field + first + at[1] * row_stride + k * line_stride;
        for (int lane = 0; lane < lanes; ++lane) {
          const T result = forward ? (source * values[lane] + carry[lane]) * inverse_pivot[lane]
                                   : values[lane] + row.link * inverse_pivot[lane] * carry[lane];
          carry[lane] = forward ? row.link * result : result;
          if (store) values[lane] = result;
        }
      }
    };
    // On a periodic axis, a dry sweep finds what comes round from the far end.
    const auto pass = [&](bool forward) {
      carry = {};
      if (factors.periodic) {
        sweep(forward, false);
        for (int lane = 0; lane < lanes; ++lane) carry[lane] *= factors.closure[column + lane];
      }
      sweep(forward, true);
    };
    pass(true);
    pass(false);
  }
};

}  // namespace millrace
