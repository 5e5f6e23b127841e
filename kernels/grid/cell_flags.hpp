// What the bodies leave open around a cell.
#pragma once

#include "kernels/grid/faces.hpp"

namespace millrace {

/// One bit for each of the cell's faces that is not solid, numbered as the faces of the box are, and two more.
struct CellFlags {
  static constexpr int active_bit = face_count;     ///< the cell has a pressure, though its centre may be solid
  static constexpr int fluid_bit = face_count + 1;  ///< its centre is fluid

  std::uint8_t bits;

  MILLRACE_HD bool has(int bit) const { return (bits >> bit & 1) != 0; }
  MILLRACE_HD bool low(int c) const { return has(face_of(c, false)); }
  MILLRACE_HD bool high(int c) const { return has(face_of(c, true)); }
  MILLRACE_HD bool is_active() const { return has(active_bit); }
  MILLRACE_HD bool is_fluid() const { return has(fluid_bit); }
  /// Whether no body touches the cell.
  template <int Dim>
  MILLRACE_HD bool is_clear() const {
    return (bits | (Dim == 2 ? 3 << face_of(2, false) : 0)) == 0xff;
  }
};

}  // namespace millrace
