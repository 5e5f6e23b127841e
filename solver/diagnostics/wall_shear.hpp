// Records the mean shear stress on the walls of the box.
#pragma once

#include "kernels/diagnostics/wall_shear.hpp"
#include "solver/step/context.hpp"

namespace millrace {

template <class T, int Dim>
class WallShear {
 public:
  explicit WallShear(const Context<T, Dim>& context);

  bool is_empty() const { return is_empty_; }
  /// Unless it is empty, this fills the velocity's ghosts on the way.
  void measure(Program& program, const HistoryColumns& row) const;

 private:
  const Context<T, Dim>& context_;
  bool is_empty_ = true;
  const std::array<double, Dim - 1>* weights_ = nullptr;
  std::array<int, MeasureShear<T, Dim>::slots> columns_;
};

}  // namespace millrace
