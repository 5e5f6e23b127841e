// A transported scalar as the case describes it. docs/scalars.md describes each key.
#pragma once

#include "solver/case/expression.hpp"
#include "solver/grid/point.hpp"

namespace millrace {

struct ScalarCondition {
  bool is_value = false;  ///< else a flux into the fluid
  Expression amount;

  bool operator==(const ScalarCondition&) const = default;
};

struct Scalar {
  std::string name;
  double diffusivity = 0;
  Expression initial;
  Expression source;
  Point buoyancy{};
  double reference = 0;
  bool bounded = false;
  std::vector<ScalarCondition> conditions;  ///< for each boundary: see Problem::boundary_name()

  bool operator==(const Scalar&) const = default;
};

}  // namespace millrace
