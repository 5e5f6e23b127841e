// The pressure equation along the last axis, once the other axes are diagonal. For each column, with eigenvalue -mu:
//
//   link[k-1] (p[k-1] - p[k]) + link[k] (p[k+1] - p[k]) - (mu width[k] + leak[k]) p[k] = width[k] rhs[k]
//
// Indices wrap. link[n-1] is zero unless the axis is periodic; `leak` ties an end cell to a pressure face.
// The matrix factors into two cyclic bidiagonal ones, so one pair of sweeps serves every kind of end.
#pragma once

#include "kernels/geometry.hpp"

namespace millrace {

template <class T>
struct alignas(4 * sizeof(T)) LineRow {
  T width;
  T link;
  T leak;
};

/// Eliminates one row and returns its inverse pivot. `excess` is what the rows so far add to the diagonal; carrying
/// that in place of the pivot leaves only sums of positive terms, so smooth modes keep their digits.
template <class T>
MILLRACE_HD T eliminate(const LineRow<T>& row, T mu, T& excess) {
  const T own = mu * row.width + row.leak + excess;
  const T inverse_pivot = 1 / (row.link + own);
  excess = row.link * own * inverse_pivot;
  return inverse_pivot;
}

/// The factors of all columns. Column (i, j) is number i + j * across.
template <class T>
struct LineFactors {
  const LineRow<T>* rows;
  T* mu;       ///< per column
  T* closure;  ///< per column: 1 / (1 - what a full turn passes on)
  T* table;    ///< [k / stored_every][column]: inverse pivots if every row is stored, else the excess before row k
  int stored_every;
  int length;
  int across;
  int columns;
  bool singular;  ///< no pressure face: column 0 is fixed by setting its last unknown to zero
  bool periodic;
};

/// Fills LineFactors, once, in double precision.
template <class T>
struct FactorLines {
  LineFactors<T> factors;
  const LineRow<double>* rows;
  const double* mu_x;
  const double* mu_y;

  MILLRACE_HD void operator()(Int3 at) const {
    const int column = at[0] + at[1] * factors.across;
    const double mu = mu_x[at[0]] + mu_y[at[1]];
    const bool pinned = factors.singular && column == 0;
    const int last = factors.length - 1;
    double excess = 0;
    if (factors.periodic) excess = pinned ? rows[last].link : periodic_excess(mu);
    double passed = 1;
    for (int k = 0; k <= last; ++k) {
      const double before = excess;
      const double inverse_pivot = pinned && k == last ? 0 : eliminate(rows[k], mu, excess);
      passed *= rows[k].link * inverse_pivot;
      if (k % factors.stored_every != 0) continue;
      factors.table[Offset{k / factors.stored_every} * factors.columns + column] =
          T(factors.stored_every == 1 ? inverse_pivot : before);
    }
    factors.mu[column] = T(mu);
    factors.closure[column] = T(1 / (1 - passed));
  }

  /// The excess that returns to itself after a full turn: the fixed point of s -> (a s + b) / (c s + 1).
  MILLRACE_HD double periodic_excess(double mu) const {
    double a = 1;
    double b = 0;
    double c = 0;
    for (int k = 0; k < factors.length; ++k) {
      const double link = rows[k].link;
      const double own = mu * rows[k].width;
      const double scale = 1 / (b + link + own);
      const double next_a = link * (a + own * c) * scale;
      c = (a + (link + own) * c) * scale;
      b = link * (b + own) * scale;
      a = next_a;
    }
    return 2 * b / (1 - a + std::sqrt((1 - a) * (1 - a) + 4 * b * c));
  }
};

/// Solves `Lanes` neighbouring columns in place: one on a GPU, a few vectors' worth on a CPU.
template <class T, int Lanes>
struct SolveLines {
  LineFactors<T> factors;
  T* field;
  Offset row_stride;   ///< between values of j
  Offset line_stride;  ///< between values of k
  T scale;             ///< of the right-hand side

  MILLRACE_HD void operator()(Int3 at) const {
    const int first = at[0] * Lanes;
    const int lanes = Lanes == 1 ? 1 : smaller(Lanes, factors.across - first);
    const int column = first + at[1] * factors.across;
    std::array<T, Lanes> carry{};

    const auto sweep = [&](bool forward, bool store) {
      for (int step = 0; step < factors.length; ++step) {
        const int k = forward ? step : factors.length - 1 - step;
        const LineRow<T> row = factors.rows[k];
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
