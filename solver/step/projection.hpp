// The pressure equation of the projection method: direct in the empty box, and masked and iterated among bodies.
#pragma once

#include "kernels/step/incremental.hpp"
#include "solver/linear/krylov/iterative_solver.hpp"
#include "solver/step/boundaries.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

template <class T, int Dim>
class Projection {
 public:
  /// `prepare` gets the kernels that must run once first. Among bodies, this fills the fields' cell flags.
  Projection(Program& prepare, const Plan& plan, const Fields<T>& fields, const Boundaries<T, Dim>& boundaries);

  /// Solves div grad phi = div predicted, and fills phi's ghosts.
  void solve(Program& program, Moment moment) const;

  T* phi() const { return iterative_ ? iterative_->phi() : direct_.pressure(); }
  /// What that solve adds to the held pressure.
  PressureIncrement<T> increment(Moment moment) const;
  /// Where a stage's kernels note their largest dt |R|, which scales the iteration's tolerance; or null.
  MaxNorm* largest_change(Moment moment) const;

  const DirectSolver<T, Dim>& direct() const { return direct_; }
  bool is_iterated() const { return iterative_ != nullptr; }
  Iteration* iteration() const { return iteration_; }
  /// Among bodies: see body_record.
  double* record() const { return record_; }
  int record_size() const { return body_record::loads + load_count * static_cast<int>(plan_.problem().bodies.size()); }

  /// Such as "direct-CG".
  std::string iteration_name() const;

 private:
  const Plan& plan_;
  const Fields<T>& fields_;
  const Boundaries<T, Dim>& boundaries_;
  DirectSolver<T, Dim> direct_;
  Preconditioner preconditioner_ = Preconditioner::direct;
  std::unique_ptr<IterativeSolver<T, Dim>> iterative_;
  Iteration* iteration_;  ///< all zeros for a direct solve
  double* record_ = nullptr;
};

}  // namespace millrace
