// The loops that run portable functors on the CPU.
#pragma once

#include "kernels/grid/cell_flags.hpp"

namespace millrace::cpu {

/// A run of cells along x. Its length does not depend on the number of threads, so no sum's order does either.
struct Pieces {
  static constexpr int length = 1024;

  Int3 first;
  Int3 extent;
  int per_row = divide_up(extent[0], length);

  Offset count() const { return Offset{per_row} * extent[1] * extent[2]; }
  Int3 start(Offset piece) const {
    const Offset row = piece / per_row;
    return {first[0] + static_cast<int>(piece % per_row) * length, first[1] + static_cast<int>(row % extent[1]),
            first[2] + static_cast<int>(row / extent[1])};
  }
  int end(Int3 start) const { return smaller(first[0] + extent[0], start[0] + length); }
};

/// Widens the flags of a piece ahead of its loop, for a functor that takes them `with_flags`.
template <class Functor>
class RowFlags {
 public:
  RowFlags(const Functor& functor, Int3 start, int end) {
    if constexpr (is_taken) {
      for (int i = start[0]; i < end; ++i) bits_[i - start[0]] = own_flags(functor, Int3{i, start[1], start[2]}).bits;
    }
  }

  auto call(const Functor& functor, Int3 at, int place) const {
    if constexpr (is_taken) {
      return functor.with_flags(at, WideFlags{bits_[place]});
    } else {
      return functor(at);
    }
  }

 private:
  static constexpr bool is_taken = requires { &Functor::with_flags; };

  std::array<int, is_taken ? Pieces::length : 0> bits_;
};

/// No cell may read what another writes, which lets the compiler vectorise the row.
template <bool FindsMax, class Functor>
[[gnu::flatten, gnu::noinline]] MaxNorm run_row(const void* shared, Int3 start, int end) {
  const Functor functor = *static_cast<const Functor*>(shared);  // a local copy, which no store can alias
  const RowFlags<Functor> flags(functor, start, end);
  MaxNorm max_norm = 0;
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  for (int i = start[0]; i < end; ++i) {
    const Int3 at{i, start[1], start[2]};
    if constexpr (FindsMax) {
      max_norm = larger(max_norm, flags.call(functor, at, i - start[0]));
    } else {
      flags.call(functor, at, i - start[0]);
    }
  }
  return max_norm;
}

/// The values come first, in a loop that can be vectorised. Four running totals then hide the latency of merging.
template <class Functor>
[[gnu::flatten, gnu::noinline]] void reduce_row(const void* shared, Int3 start, int end, void* total) {
  using Value = typename Functor::Value;
  constexpr int lanes = 4;
  const Functor functor = *static_cast<const Functor*>(shared);
  union Uninitialised {
    Uninitialised() {}
    std::array<Value, Pieces::length + lanes> values;
  } row;
  const RowFlags<Functor> flags(functor, start, end);
  const int count = end - start[0];
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
  for (int i = 0; i < count; ++i) row.values[i] = flags.call(functor, {start[0] + i, start[1], start[2]}, i);
  for (int lane = 0; lane < lanes; ++lane) row.values[count + lane] = {};
  std::array<Value, lanes> totals{};
  for (int i = 0; i < count; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) totals[lane].merge(row.values[i + lane]);
  }
  for (int lane = 1; lane < lanes; ++lane) totals[0].merge(totals[lane]);
  *static_cast<Value*>(total) = totals[0];
}

/// Merges the values in their order. Unless `share` is null, that gets the total in place of the functor.
template <class Functor>
void finish(const void* functor, const void* values, Offset count, void* share) {
  using Value = typename Functor::Value;
  Value total;
  for (Offset i = 0; i < count; ++i) total.merge(static_cast<const Value*>(values)[i]);
  share != nullptr ? void(*static_cast<Value*>(share) = total) : static_cast<const Functor*>(functor)->finish(total);
}

}  // namespace millrace::cpu
