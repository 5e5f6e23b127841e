// The prescribed acceleration, the Coriolis force, linear drag and buoyancy.
#include "solver/step/axis_order.hpp"
#include "solver/step/tabulated.hpp"
#include "solver/terms/add_force.hpp"

namespace millrace {
namespace {

template <class T>
std::array<T, 3> rounded(const Point& vector) {
  return {T(vector[0]), T(vector[1]), T(vector[2])};
}

template <class T, int Dim>
class BodyForces final : public Term<T, Dim> {
 public:
  explicit BodyForces(Context<T, Dim>& c)
      : Term<T, Dim>(c, "more than two buoyant scalars"),
        problem_(c.problem),
        prescribed_(c.prepare, c.fields.geometry, c.fields.clock, std::span(problem_.acceleration).first(Dim)),
        frame_{rounded<T>(handedness(c.plan.order) * c.plan.orient(problem_.rotation())), T(problem_.drag())} {
    for (std::size_t i = 0; i < problem_.scalars.size(); ++i) {
      if (problem_.scalars[i].buoyancy != Point{}) buoyant_.push_back(i);
    }
  }

  int words_moved() const override {
    return (has_own_force() ? 4 * Dim : 0) + (3 * Dim + 1) * static_cast<int>(buoyant_.size());
  }

  void add_forces(Program& program, Moment moment) const override {
    const Fields<T>& f = this->fields();
    for_forces(
        program, moment, StoredVelocities<T>{f.velocity, f.predicted},
        [&](const std::string& name, const auto& force) { add_force(program, this->context(), moment, name, force); });
  }

  bool can_fuse() const override { return buoyant_.size() <= FusedForces<T>::most_buoyant; }

  void join_fused(FusedTerms<T>& terms, Moment moment) const override {
    FusedForces<T>& forces = terms.forces;
    forces = {prescribed(),
              !is_zero(problem_.acceleration),
              depends_on_time(problem_.acceleration),
              problem_.rotation() != Point{},
              frame_,
              0,
              {}};
    for (const std::size_t i : buoyant_) forces.buoyancy.at(forces.buoyant_count++) = buoyancy(i, moment);
    terms.words_moved += forces.buoyant_count;
  }

  void fused_add_forces(Program& program, Moment moment, const FusedVelocities<T, Dim>& velocities) const override {
    for_forces(program, moment, velocities, [&](const std::string& name, const auto& force) {
      add_face_force(program, this->context(), name, force);
    });
  }

 private:
  bool has_own_force() const {
    return !is_zero(problem_.acceleration) || problem_.rotation() != Point{} || problem_.drag() != 0;
  }

  std::array<ProductField<T>, 3> prescribed() const { return {prescribed_[0], prescribed_[1], prescribed_[2]}; }

  Buoyancy<T> buoyancy(std::size_t i, Moment moment) const {
    const auto [level, reference] = this->context().plan.levels.scalars[i];
    return {this->fields().scalars[i].before(moment), rounded<T>(problem_.scalars[i].buoyancy), T(reference - level)};
  }

  /// Evaluates what depends on time, and calls `add(name, force)` for each force.
  template <class Velocities, class Add>
  void for_forces(Program& program, Moment moment, const Velocities& velocities, const Add& add) const {
    const Fields<T>& f = this->fields();
    prescribed_.refresh(program, "acceleration", moment);
    if (has_own_force())
      add("accelerate", PrescribedAndFrameForce<T, Dim, Velocities>{f.geometry, velocities, prescribed(), frame_});
    for (const std::size_t i : buoyant_)
      add(problem_.scalars[i].name + " buoyancy", BuoyancyForce<T>{f.cells(), f.scalars[i].flags, buoyancy(i, moment)});
  }

  const Problem& problem_;
  Tabulated<T, Dim> prescribed_;
  FrameForce<T> frame_;
  std::vector<std::size_t> buoyant_;  ///< among the scalars
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_body_forces(Context<T, Dim>& context) {
  return context.problem.is_forced() ? std::make_unique<BodyForces<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_body_forces);

}  // namespace millrace
