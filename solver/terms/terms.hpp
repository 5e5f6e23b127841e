// A case's terms. Each hook calls that of every term, in the order of terms.cpp.
#pragma once

#include "solver/terms/term.hpp"

namespace millrace {

template <class T, int Dim>
class Terms {
 public:
  explicit Terms(Context<T, Dim>& context);

  void prescribe(Program& p) const { call(&One::prescribe, p); }
  void initialise(Program& p) const { call(&One::initialise, p); }
  void refine_start(Program& p) const { call(&One::refine_start, p); }
  void resume(Program& p) const { call(&One::resume, p); }
  void begin_step(Program& p) const { call(&One::begin_step, p); }
  void before_prediction(Program& p, Moment s) const { call(&One::before_prediction, p, s); }
  void add_forces(Program& p, Moment s) const { call(&One::add_forces, p, s); }
  void advance(Program& p, Moment s) const { call(&One::advance, p, s); }
  void before_diffusion(Program& p, Moment s) const { call(&One::before_diffusion, p, s); }
  void before_projection(Program& p, Moment s) const { call(&One::before_projection, p, s); }
  void after_solve(Program& p, Moment s) const { call(&One::after_solve, p, s); }
  void before_correction(Program& p, Moment s) const { call(&One::before_correction, p, s); }
  void update(Program& p, Moment s) const { call(&One::update, p, s); }
  void settle(Program& p) const { call(&One::settle, p); }
  void measure(Program& p, const HistoryColumns& row) const { call(&One::measure, p, row); }
  void sample(Program& p, const double* averages) const { call(&One::sample, p, averages); }

  using Velocities = FusedVelocities<T, Dim>;
  FusedTerms<T> join_fused(Moment s) const {
    FusedTerms<T> joined{};
    call(&One::join_fused, joined, s);
    return joined;
  }
  void fused_add_forces(Program& p, Moment s, const Velocities& u) const { call(&One::fused_add_forces, p, s, u); }
  void fused_advance(Program& p, Moment s, const Velocities& u, const FusedKernel<T>& kernel) const {
    call(&One::fused_advance, p, s, u, kernel);
  }
  void fused_before_projection(Program& p, Moment s, const Velocities& u) const {
    call(&One::fused_before_projection, p, s, u);
  }
  void fused_redo_divergence(Program& p, const DivergenceAnew<T, Dim>& anew) const {
    call(&One::fused_redo_divergence, p, anew);
  }
  void fused_settle(Program& p, const StepPressure<T>& pressure) const { call(&One::fused_settle, p, pressure); }

  bool empty() const { return terms_.empty(); }
  auto begin() const { return terms_.begin(); }
  auto end() const { return terms_.end(); }

 private:
  using One = Term<T, Dim>;

  template <class Hook, class... Arguments>
  void call(Hook hook, Arguments&... arguments) const {
    for (const auto& term : terms_) ((*term).*hook)(arguments...);
  }

  std::vector<TermPointer<T, Dim>> terms_;
};

}  // namespace millrace
