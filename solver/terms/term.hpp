// A term is a piece of physics beyond advection, viscosity and the pressure.
//
// It lives on the host, and its hooks are called while the step is recorded, so they cost nothing at run time. It
// declares its state and binds its history columns in its constructor. docs/contributing.md has an example.
#pragma once

#include "kernels/step/unprojected.hpp"
#include "kernels/terms/fused_terms.hpp"
#include "solver/step/context.hpp"

namespace millrace {

/// What a fused step has done and can do for a scalar, once its kernel has advanced the velocity.
template <class T>
struct FusedKernel {
  bool wrote_pressure = false;   ///< that corrects the stage's velocity
  bool advanced_scalar = false;  ///< that of FusedTerms
  /// Empty in the strips. Like the momentum kernel, it leaves out the cells beside the faces of the box.
  std::function<void(const std::string& name, const FusedScalar<T>&)> march;
  /// Among bodies, in the tiles: the solve before the one that corrects the stage's velocity.
  const T* earlier_pressure = nullptr;
};

template <class T>
struct StepPressure;

template <class T, int Dim>
class Term {
 public:
  /// `name` completes "the fused steps do not take ...".
  Term(Context<T, Dim>& context, std::string name)
      : context_(context), fields_(context.fields), name_(std::move(name)) {
    context.need_flags();
  }
  virtual ~Term() = default;

  const std::string& name() const { return name_; }
  /// Array entries that it adds to a stage of the general step, per cell.
  virtual int words_moved() const { return 0; }

  // At a start and on a resume.

  /// Before all else. `project()` turns `predicted` into the velocity.
  virtual void calibrate(Program& /*program*/, const std::function<void()>& /*project*/) const {}
  /// Evaluates what the case prescribes, at the clock's time.
  virtual void prescribe(Program& /*program*/) const {}
  virtual void initialise(Program& /*program*/) const {}
  /// Changes the projected velocity, which is then projected again: see Plan::start_refinements().
  virtual void refine_start(Program& /*program*/) const {}
  /// Once the start's velocity is final, and has its ghosts.
  virtual void complete_start(Program& /*program*/) const {}
  /// Rebuilds what follows from its state, such as ghosts.
  virtual void resume(Program& /*program*/) const {}

  // In a stage, in this order. The start and the tendency pass through those that concern them.

  /// Before the first stage, in a fused step too, and before a tendency. The velocity is stored, with its ghosts.
  virtual void begin_step(Program& /*program*/) const {}
  /// Before the momentum equation reads the held pressure.
  virtual void before_prediction(Program& /*program*/, Moment /*moment*/) const {}
  /// See add_force().
  virtual void add_forces(Program& /*program*/, Moment /*moment*/) const {}
  /// Advances its own state, with the velocity that the stage starts from.
  virtual void advance(Program& /*program*/, Moment /*moment*/) const {}
  /// With implicit viscosity, while `predicted` is the right-hand side.
  virtual void before_diffusion(Program& /*program*/, Moment /*moment*/) const {}
  virtual void before_projection(Program& /*program*/, Moment /*moment*/) const {}
  /// May change the projection's phi, and must then fill its ghosts.
  virtual void after_solve(Program& /*program*/, Moment /*moment*/) const {}
  virtual void before_correction(Program& /*program*/, Moment /*moment*/) const {}
  /// Follows the new velocity, which has its ghosts.
  virtual void update(Program& /*program*/, Moment /*moment*/) const {}

  // Between steps.

  /// Completes its state before a history row, and before the host reads it.
  virtual void settle(Program& /*program*/) const {}
  virtual void measure(Program& /*program*/, const HistoryColumns& /*row*/) const {}
  /// Once the averages have taken a sample into `averages`, their record.
  virtual void sample(Program& /*program*/, const double* /*averages*/) const {}

  // In a fused step, where the hooks of a stage above are not called. A case takes one only if all its terms allow it,
  // on several ranks too.

  virtual bool can_fuse() const { return false; }
  /// Tells the fused kernel what to do for it.
  virtual void join_fused(FusedTerms<T>& /*terms*/, Moment /*moment*/) const {}
  /// Before that kernel, after it, and once the stage's result is complete.
  virtual void fused_add_forces(Program& /*program*/, Moment /*moment*/, const FusedVelocities<T, Dim>& /*u*/) const {}
  virtual void fused_advance(Program& /*program*/, Moment /*moment*/, const FusedVelocities<T, Dim>& /*u*/,
                             const FusedKernel<T>& /*kernel*/) const {}
  virtual void fused_before_projection(Program& /*program*/, Moment /*moment*/,
                                       const FusedVelocities<T, Dim>& /*u*/) const {}
  /// In the tiles, for the cells whose faces it has changed since the marching kernel.
  virtual void fused_redo_divergence(Program& /*program*/, const DivergenceAnew<T, Dim>& /*anew*/) const {}
  /// In place of settle(), among bodies.
  virtual void fused_settle(Program& /*program*/, const StepPressure<T>& /*pressure*/) const {}

 protected:
  const Context<T, Dim>& context() const { return context_; }
  const Fields<T>& fields() const { return fields_; }

 private:
  const Context<T, Dim>& context_;
  const Fields<T>& fields_;
  std::string name_;
};

/// What a term's maker returns: null if the case has no such term.
template <class T, int Dim>
using TermPointer = std::unique_ptr<Term<T, Dim>>;

/// Instantiates `template <class T, int Dim> TermPointer<T, Dim> maker(Context<T, Dim>&)`.
#define MILLRACE_TERM(maker)                                  \
  template TermPointer<float, 2> maker(Context<float, 2>&);   \
  template TermPointer<float, 3> maker(Context<float, 3>&);   \
  template TermPointer<double, 2> maker(Context<double, 2>&); \
  template TermPointer<double, 3> maker(Context<double, 3>&)

}  // namespace millrace
