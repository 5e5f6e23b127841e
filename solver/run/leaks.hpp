// Whether the fluid that passes through the bodies could matter.
#pragma once

#include "solver/state/history.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

class LeakWatch {
 public:
  explicit LeakWatch(const Plan& plan) : plan_(plan), leaks_(plan.problem().bodies.size()) {}

  void add(const History& row);
  /// Empty unless a body's leak, over the run, is a fair share of the flow.
  std::string warning() const;

 private:
  const Plan& plan_;
  std::vector<double> leaks_;  ///< this and the next are sums over the rows
  double speeds_ = 0;
};

}  // namespace millrace
