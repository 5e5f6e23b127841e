// The prescribed acceleration, the Coriolis force, linear drag and buoyancy.
#include "solver/step/axis_order.hpp"
#include "solver/step/tables.hpp"
#include "solver/terms/add_force.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class BodyForces final : public Term<T, Dim> {
 public:
  explicit BodyForces(Context<T, Dim>& c)
      : Term<T, Dim>(c, "body forces"), problem_(c.problem), code_(upload_code(c.device, c.problem.acceleration)) {
    const auto allocate = [&](bool is_field) -> Acceleration<T> {
      if (is_field) return {{}, allocate_vector<T>(c.device, c.fields.cells(), Dim)};
      return {{T(problem_.acceleration[0]()), T(problem_.acceleration[1]()), T(problem_.acceleration[2]())}, {}};
    };
    prescribed_ = allocate(!is_constant(problem_.acceleration));
    c.fields.acceleration = problem_.has_feedback() ? allocate(true) : prescribed_;
    if (!is_constant(problem_.acceleration)) evaluate(c.prepare, Moment::present());
  }

  void add_forces(Program& program, Moment moment) const override {
    const Context<T, Dim>& c = this->context();
    const Fields<T>& f = c.fields;
    if (depends_on_time(problem_.acceleration)) evaluate(program, moment);
    if (problem_.has_feedback()) {
      const Point rotation = handedness(c.plan.order) * c.plan.orient(problem_.rotation());
      for_each(program, "sum accelerations", f.cells(),
               SumAccelerations<T, Dim>{f.cells(),
                                        prescribed_,
                                        f.velocity,
                                        f.acceleration.field,
                                        {T(rotation[0]), T(rotation[1]), T(rotation[2])},
                                        T(problem_.drag())});
    }
    for (std::size_t i = 0; i < problem_.scalars.size(); ++i) {
      const Scalar& scalar = problem_.scalars[i];
      if (scalar.buoyancy == Point{}) continue;
      for_each(program, scalar.name + " buoyancy", f.cells(),
               AddBuoyancy<T, Dim>{f.cells(),
                                   f.scalars[i].flags,
                                   f.scalars[i].before(moment),
                                   f.acceleration.field,
                                   {T(scalar.buoyancy[0]), T(scalar.buoyancy[1]), T(scalar.buoyancy[2])},
                                   T(scalar.reference)});
    }
    if (MaxNorm* change = c.projection.largest_change(moment)) {
      add_force(program, c, moment, "accelerate", f.acceleration, change);
    } else {
      add_force(program, c, moment, "accelerate", f.acceleration);
    }
  }

 private:
  void evaluate(Program& program, Moment moment) const {
    const Fields<T>& f = this->fields();
    for_each(program, "acceleration values", f.cells(),
             EvaluateAcceleration<T, Dim>{f.geometry, code_, prescribed_.field, f.clock, moment});
  }

  const Problem& problem_;
  VectorCode code_;
  Acceleration<T> prescribed_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_body_forces(Context<T, Dim>& context) {
  return context.problem.is_forced() ? std::make_unique<BodyForces<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_body_forces);

}  // namespace millrace
