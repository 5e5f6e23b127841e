// An expression over the grid, in as little memory as it needs: a profile along the last axis, times a table over
// those axes that its other factors depend on.
#pragma once

#include "kernels/bytecode.hpp"
#include "kernels/grid/geometry.hpp"
#include "kernels/step/clock.hpp"

namespace millrace {

template <class T>
struct ProductField {
  T* profile;
  T* table;
  Int3 strides;  ///< of the table; all zero if it is just a one

  MILLRACE_HD bool has_table() const { return (strides[0] | strides[1] | strides[2]) != 0; }
  MILLRACE_HD T* table_entry(Int3 at) const {
    return table + (Offset{at[0]} * strides[0] + Offset{at[1]} * strides[1] + Offset{at[2]} * strides[2]);
  }

  template <int Dim>
  MILLRACE_HD T value(Int3 at) const {
    return *table_entry(at) * profile[at[Dim - 1]];
  }
};

/// One of its two factors, at the time at which a stage starts.
template <class T, int Dim>
struct EvaluateFactor {
  struct Part {
    ProductField<T> field;
    Bytecode code;
    int c;  ///< the component at whose points it is taken, or -1 for the cells' centres
  };

  Geometry<T> geometry;
  std::array<Part, 3> parts;  ///< a profile's second index picks one; a table takes the first
  bool is_profile;
  const Clock* clock;
  Moment moment;

  MILLRACE_HD void operator()(Int3 index) const {
    const Part& part = parts[is_profile ? index[1] : 0];
    const Int3 at = is_profile ? along(Dim - 1, index[0]) : index;
    *(is_profile ? part.field.profile + index[0] : part.field.table_entry(at)) =
        T(part.code(geometry.template position<Dim>(part.c, at), clock->time_before(moment)));
  }
};

}  // namespace millrace
