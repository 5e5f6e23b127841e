// Records the averages over time: see kernels/diagnostics/averages.hpp.
#pragma once

#include "solver/step/context.hpp"

namespace millrace {

template <class T, int Dim>
class Averages {
 public:
  explicit Averages(const Context<T, Dim>& context);

  /// Records `sample` under a branch that is taken when one is due; nothing if the case has no averages.
  void if_due(Program& program, const std::function<void(Program&)>& sample) const;
  /// Needs the velocity with its ghosts, and the reported pressure.
  void accumulate(Program& program) const;

  double* record() const { return record_; }
  std::size_t size() const { return size_; }

 private:
  const Context<T, Dim>& context_;
  AverageSettings settings_;
  std::size_t size_ = 0;
  double* record_ = nullptr;
};

}  // namespace millrace
