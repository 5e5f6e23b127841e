// Puts a problem's grid and expressions on the device.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/expressions.hpp"
#include "solver/case/case.hpp"
#include "solver/linear/poisson/axis_operator.hpp"
#include "solver/runtime/device.hpp"

namespace millrace {

class Mask;

Layout make_layout(const Grid& grid, std::size_t element_bytes, int rank = 0, int ranks = 1);

template <class T>
Geometry<T> upload_geometry(Device& device, const Problem& problem);

template <int Dim>
Shell<Dim> make_shell(Device& device, const Problem& problem, const Layout& layout);

/// Ghosts hold their periodic images, and the low faces of the box.
std::vector<CellFlags> find_cell_flags(const Mask& mask, Int3 order, const Layout& layout);

Bytecode upload_code(Device& device, const Expression& expression);
VectorCode upload_code(Device& device, const VectorExpression& vector);

std::vector<AxisOperator> pressure_operators(const Problem& problem);

/// The components lie `layout.size` apart.
template <class T>
Components<T> allocate_vector(Device& device, const Layout& layout, int dimensions) {
  Components<T> vector{};
  vector[0] = device.allocate<T>(dimensions * layout.size, layout.origin);
  for (int c = 1; c < dimensions && vector[0] != nullptr; ++c) vector[c] = vector[0] + c * layout.size;
  return vector;
}

}  // namespace millrace
