// The steps of a V-cycle, for any operator with index(), weight(), diagonal() and a call that applies it.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

/// A coarse level: a graph whose nodes are the connected parts of blocks of cells.
template <class T>
struct GraphLaplacian {
  const int* first_link;  ///< of each node, and one more
  const int* neighbours;
  const T* conductances;
  const T* leaks;  ///< to the pressure faces
  const T* diagonals;

  MILLRACE_HD Offset index(Int3 at) const { return at[0]; }
  MILLRACE_HD T weight(Int3 /*at*/) const { return 1; }
  MILLRACE_HD T diagonal(Int3 at) const { return diagonals[at[0]]; }

  MILLRACE_HD T operator()(const T* x, Int3 at) const {
    const int node = at[0];
    T sum = -leaks[node] * x[node];
    for (int link = first_link[node]; link < first_link[node + 1]; ++link)
      sum += conductances[link] * (x[neighbours[link]] - x[node]);
    return sum;
  }
};

/// One Jacobi sweep. With `FromZero` there is no guess to read.
template <class T, class Operator, bool FromZero>
struct Relax {
  Operator op;
  const T* right_side;
  const T* guess;
  T* result;
  T factor;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = op.index(at);
    const T diagonal = op.diagonal(at);
    const T step = factor / (diagonal < 0 ? diagonal : -1);  // a cell without links has no residual either
    result[here] = FromZero ? step * right_side[here] : guess[here] + step * (right_side[here] - op(guess, at));
  }
};

template <class T, class Operator>
struct WeightedResidual {
  Operator op;
  const T* right_side;
  const T* guess;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    result[op.index(at)] = op.weight(at) * (right_side[op.index(at)] - op(guess, at));
  }
};

template <class T>
struct Restrict {
  const int* first_child;
  const int* children;
  const T* fine;
  T* coarse;

  MILLRACE_HD void operator()(Int3 at) const {
    T sum = 0;
    for (int child = first_child[at[0]]; child < first_child[at[0] + 1]; ++child) sum += fine[children[child]];
    coarse[at[0]] = sum;
  }
};

/// A node that has no parent names the zero after the coarse level's end.
template <class T, class Operator>
struct Prolong {
  Operator op;
  const int* parents;
  const T* coarse;
  T* fine;

  MILLRACE_HD void operator()(Int3 at) const { fine[op.index(at)] += coarse[parents[op.index(at)]]; }
};

template <class T>
struct SolveCoarsest {
  const double* inverse;  ///< symmetric
  int size;
  const T* right_side;
  T* result;

  MILLRACE_HD void operator()(Int3 at) const {
    double sum = 0;
    for (int i = 0; i < size; ++i) sum += inverse[Offset{i} * size + at[0]] * right_side[i];
    result[at[0]] = T(sum);
  }
};

}  // namespace millrace
