// Puts a problem's grid and expressions on the device.
#pragma once

#include "kernels/expressions.hpp"
#include "solver/case/case.hpp"
#include "solver/pressure/axis_operator.hpp"
#include "solver/runtime/device.hpp"

namespace millrace {

template <class T>
Geometry<T> upload_geometry(Device& device, const Problem& problem);

VectorCode upload_code(Device& device, const VectorExpression& vector);

std::vector<AxisOperator> pressure_operators(const Problem& problem);

template <class T>
Components<T> allocate_vector(Device& device, const Layout& layout, int dimensions) {
  Components<T> vector{};
  for (int c = 0; c < dimensions; ++c) vector[c] = device.allocate<T>(layout.size, layout.origin);
  return vector;
}

}  // namespace millrace
