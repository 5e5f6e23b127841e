// Keeps a scalar or a vector expression on the device as ProductFields. What does not depend on time is evaluated once.
#pragma once

#include <span>

#include "kernels/step/tabulated.hpp"
#include "solver/case/expression.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

template <class T, int Dim>
class Tabulated {
 public:
  /// One expression is taken at the cells' centres, and several on the faces, as a velocity's components are.
  /// `prepare` gets the kernels that must run once first.
  Tabulated(Program& prepare, const Geometry<T>& geometry, const Clock* clock, std::span<const Expression> expressions);

  /// Evaluates the factors that depend on time.
  void refresh(Program& program, const std::string& name, Moment moment) const {
    evaluate(program, name, moment, false);
  }

  const ProductField<T>& operator[](int c) const { return profiles_.parts[c].field; }

 private:
  struct Table {
    typename EvaluateFactor<T, Dim>::Part part;
    Block block;
    bool changes;
  };

  void evaluate(Program& program, const std::string& name, Moment moment, bool all) const;

  EvaluateFactor<T, Dim> profiles_;
  bool profiles_change_ = false;
  std::vector<Table> tables_;
};

}  // namespace millrace
