// What the bodies leave open around a cell.
#pragma once

#include <bit>

#include "kernels/grid/faces.hpp"

namespace millrace {

/// The first value if `bit` is 1, and the second if it is 0. GCC moves loads into the arms of a choice, and then cannot
/// vectorise them, so on a CPU this goes by a mask.
template <class T>
MILLRACE_HD T either(int bit, T first, T second) {
#ifdef __CUDA_ARCH__
  return bit != 0 ? first : second;
#else
  using Word = std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>;
  const Word mask = -Word{bit};
  return std::bit_cast<T>((std::bit_cast<Word>(first) & mask) | (std::bit_cast<Word>(second) & ~mask));
#endif
}

/// One bit for each of the cell's faces that is not solid, numbered as the faces of the box are, and two more.
template <class Word>
struct FlagsIn {
  static constexpr int active_bit = face_count;     ///< the cell has a pressure, though its centre may be solid
  static constexpr int fluid_bit = face_count + 1;  ///< its centre is fluid

  Word bits;

  MILLRACE_HD bool has(int bit) const { return (bits >> bit & 1) != 0; }
  MILLRACE_HD bool low(int c) const { return has(face_of(c, false)); }
  MILLRACE_HD bool high(int c) const { return has(face_of(c, true)); }
  MILLRACE_HD bool is_active() const { return has(active_bit); }
  MILLRACE_HD bool is_fluid() const { return has(fluid_bit); }
  /// The value if that bit is set, else the other.
  template <class T>
  MILLRACE_HD T if_set(int bit, T value, T other = 0) const {
    return either(bits >> bit & 1, value, other);
  }
  /// Whether no body touches the cell.
  template <int Dim>
  MILLRACE_HD bool is_clear() const {
    return (bits | (Dim == 2 ? 3 << face_of(2, false) : 0)) == 0xff;
  }
};

using CellFlags = FlagsIn<std::uint8_t>;
/// As a stencil takes its own cell's. A byte in a CPU's loop would make its vectors 32 cells long, and a large stencil
/// then spills its registers and compiles slowly.
using WideFlags = FlagsIn<int>;

/// Of a functor that has `flags` and a `geometry`.
template <class Functor>
MILLRACE_HD WideFlags own_flags(const Functor& functor, Int3 at) {
  const CellFlags stored = functor.flags[functor.geometry.layout(at)];
  return WideFlags{stored.bits};
}

}  // namespace millrace
