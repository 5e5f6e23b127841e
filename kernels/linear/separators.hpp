// The lines of kernels/linear/tridiagonal.hpp, divided among ranks by the partition method.
//
// A rank's last row is its separator. Eliminating its other rows leaves a cyclic tridiagonal system in the separators,
// one row to a rank. Once that is solved, each rank has a line of its own, with known values beyond both ends.
#pragma once

#include "kernels/linear/tridiagonal.hpp"

namespace millrace {

/// At the separator of the rank before, and at this rank's: sources on the way there, and solutions on the way back.
template <class T>
struct SeparatorPair {
  T before;
  T own;
};

/// Eliminates the rows that follow a separator, one by one. Like `eliminate`, it only adds positive terms.
template <class T>
struct Condensation {
  T tie;  ///< the link from the separator to the next row
  SeparatorPair<T> leak{};

  /// Returns the row's inverse pivot.
  MILLRACE_HD T take(T link, T row_leak) {
    const T own = row_leak + leak.own;
    const T inverse_pivot = 1 / (tie + link + own);
    leak = {leak.before + tie * own * inverse_pivot, link * own * inverse_pivot};
    // Subnormal numbers are slow on a CPU.
    const T passed = tie * inverse_pivot;
    tie = passed < T(sizeof(T) == 4 ? 1e-15 : 1e-60) ? 0 : link * passed;
    return inverse_pivot;
  }
};

/// Passes a row's source on to the separator behind it and to the row ahead.
template <class T>
MILLRACE_HD void pass_on(SeparatorPair<T>& sources, T source, T tie, T link, T inverse_pivot) {
  const T share = (source + sources.own) * inverse_pivot;
  sources = {sources.before + tie * share, link * share};
}

/// This rank's part of all lines. Line (i, j) is number i + j * across.
template <class T>
struct LineParts {
  const TridiagonalRow<T>* rows;  ///< from the rank before's separator to this rank's, which is rows[length + 1]
  int length;                     ///< between them
  int across;
  Offset row_stride;
  Offset line_stride;
  T scale;
  SeparatorPair<T>* pairs;  ///< one for each line
};

/// Finds the sources at the separators, for `Lanes` neighbouring lines.
template <class T, int Lanes>
struct CondenseLines {
  LineParts<T> parts;
  const T* mu;
  int next_row;  ///< as in TridiagonalFactors
  const T* field;

  MILLRACE_HD void operator()(Int3 at) const {
    const int first = at[0] * Lanes;
    const int lanes = Lanes == 1 ? 1 : smaller(Lanes, parts.across - first);
    const T* eigenvalues = mu + first + at[1] * next_row;
    const T* values = field + first + at[1] * parts.row_stride;
    std::array<Condensation<T>, Lanes> chains;
    std::array<SeparatorPair<T>, Lanes> sources{};
    for (int lane = 0; lane < lanes; ++lane) chains[lane] = {parts.rows[0].link};
#ifdef __CUDA_ARCH__
#pragma unroll 8  // so that the loads travel together
#endif
    for (int k = 1; k <= parts.length; ++k, values += parts.line_stride) {
      const TridiagonalRow<T> row = parts.rows[k];
      for (int lane = 0; lane < lanes; ++lane) {
        const T tie = chains[lane].tie;
        const T inverse_pivot = chains[lane].take(row.link, eigenvalues[lane] * row.width + row.leak);
        pass_on(sources[lane], -parts.scale * row.width * values[lane], tie, row.link, inverse_pivot);
      }
    }
    const T weight = -parts.scale * parts.rows[parts.length + 1].width;
    for (int lane = 0; lane < lanes; ++lane)
      parts.pairs[first + lane + at[1] * parts.across] = {sources[lane].before,
                                                          sources[lane].own + weight * values[lane]};
  }
};

/// Moves the separators' solutions to the right-hand side of the rows beside them, and stores this rank's.
template <class T>
struct HoldSeparators {
  LineParts<T> parts;
  T* from;
  T* to;

  MILLRACE_HD void operator()(Int3 at) const {
    const SeparatorPair<T> solved = parts.pairs[at[0] + at[1] * parts.across];
    const Offset start = at[0] + at[1] * parts.row_stride;
    const TridiagonalRow<T>* rows = parts.rows;
    const int last = parts.length;
    from[start] -= rows[0].link * solved.before / (parts.scale * rows[1].width);
    from[start + (last - 1) * parts.line_stride] -= rows[last].link * solved.own / (parts.scale * rows[last].width);
    to[start + last * parts.line_stride] = solved.own;
  }
};

/// A row of the separators' system, factored. The last rank's is eliminated last, and its ties are unused.
struct SeparatorRow {
  double tie;   ///< to the last rank's separator, behind it
  double link;  ///< to the next separator
  double inverse_pivot;
};

/// The separators' systems of the lines that this rank solves for all.
struct SeparatorSystems {
  SeparatorRow* rows;  ///< [rank][system]
  int ranks;
  int first_line;
  int lines;
  int systems;  ///< line n of these has system n % systems
};

struct FactorSeparators {
  SeparatorSystems all;
  const TridiagonalRow<double>* rows;  ///< of the whole axis
  const int* firsts;                   ///< each rank's first row, and the axis's length
  const double* mu_x;
  const double* mu_y;
  int across;
  bool varies_along_y;
  bool singular;
  Spread spread;

  MILLRACE_HD void operator()(Int3 at) const {
    const int line = all.first_line + at[0];
    const double mu = mu_x[line % across] + mu_y[varies_along_y ? line / across : 0] + shift_of(spread);
    const auto leak_of = [&](int k) { return mu * rows[k].width + rows[k].leak; };
    // The link between a rank's separator and the one before, and what its rows add to the leaks of both.
    const auto condense = [&](int rank) {
      Condensation<double> part{rows[firsts[rank > 0 ? rank : all.ranks] - 1].link};
      const int separator = firsts[rank + 1] - 1;
      for (int k = firsts[rank]; k < separator; ++k) part.take(rows[k].link, leak_of(k));
      part.leak.own += leak_of(separator);
      return part;
    };
    Condensation<double> part = condense(0);
    Condensation<double> ring{part.tie, {part.leak.before, 0}};
    for (int rank = 0; rank + 1 < all.ranks; ++rank) {
      const Condensation<double> next = condense(rank + 1);
      const double tie = ring.tie;
      all.rows[rank * all.systems + at[0]] = {tie, next.tie, ring.take(next.tie, part.leak.own + next.leak.before)};
      part = next;
    }
    const bool pinned = singular && line == 0;
    all.rows[(all.ranks - 1) * all.systems + at[0]] = {
        0, 0, pinned ? 0 : 1 / (ring.leak.before + ring.leak.own + part.leak.own)};
  }
};

/// Replaces the ranks' sources by their solutions.
template <class T>
struct SolveSeparators {
  SeparatorSystems all;
  SeparatorPair<T>* pairs;  ///< [rank][line]

  MILLRACE_HD void operator()(Int3 at) const {
    const auto pair = [&](int rank) -> SeparatorPair<T>& { return pairs[rank * all.lines + at[0]]; };
    const auto row = [&](int rank) { return all.rows[rank * all.systems + at[0] % all.systems]; };
    const int last = all.ranks - 1;
    SeparatorPair<double> sources{pair(0).before, 0};
    for (int rank = 0; rank < last; ++rank) {
      const double source = double(pair(rank).own) + pair(rank + 1).before;
      pair(rank).own = T(source + sources.own);
      pass_on(sources, source, row(rank).tie, row(rank).link, row(rank).inverse_pivot);
    }
    const double closing = (sources.before + sources.own + pair(last).own) * row(last).inverse_pivot;
    pair(last).own = pair(0).before = T(closing);
    double ahead = closing;
    for (int rank = last - 1; rank >= 0; --rank) {
      ahead = (pair(rank).own + row(rank).tie * closing + row(rank).link * ahead) * row(rank).inverse_pivot;
      pair(rank).own = pair(rank + 1).before = T(ahead);
    }
  }
};

}  // namespace millrace
