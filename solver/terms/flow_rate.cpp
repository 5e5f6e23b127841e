// A constant flow rate, held by a mean pressure gradient.
#include "kernels/terms/flow_rate.hpp"

#include "solver/runtime/record.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

template <class T, int Dim>
class FlowRate final : public Term<T, Dim> {
 public:
  explicit FlowRate(Context<T, Dim>& c)
      : Term<T, Dim>(c, "a bulk velocity among bodies"), among_bodies_(c.projection.is_masked()) {
    c.state.add_vector("drive", entry(&MeanPressureGradient::acceleration, 0), Missing::zero);
    for (int d = 0; d < Dim; ++d) {
      if (!c.problem.bulk_velocity[d]) continue;
      held_axes_.push_back(d);
      columns_[d] = c.history.bind(std::string("forcing.") + axis_names[c.plan.order[d]]);
    }
    if (among_bodies_) find_responses(c.prepare);
  }

  int words_moved() const override { return 3 * static_cast<int>(held_axes_.size()); }

  /// In the empty box a shift has no divergence, so it may come before the solve.
  void before_projection(Program& program, Moment moment) const override {
    if (!among_bodies_ && !moment.is_tendency()) hold(program, moment, nullptr);
  }

  void before_correction(Program& program, Moment moment) const override {
    const Context<T, Dim>& c = this->context();
    if (among_bodies_) {
      hold(program, moment, c.projection.phi());
      c.boundaries.fill_pressure_ghosts(program, c.projection.phi());
    } else if (moment.is_tendency()) {
      hold(program, moment, nullptr);
    }
  }

  void measure(Program& program, const HistoryColumns& row) const override {
    once(program, "note the forcing", NoteMeanGradient{this->fields().gradient, columns_, row});
  }

  bool can_fuse() const override { return !among_bodies_; }

  void join_fused(FusedTerms<T>& terms, Moment /*moment*/) const override {
    terms.words_moved += static_cast<int>(held_axes_.size());
  }

  /// The base does not get the first stage's shift here, so the last stage's is that of the whole step.
  void fused_before_projection(Program& program, Moment moment,
                               const FusedVelocities<T, Dim>& velocities) const override {
    const Context<T, Dim>& c = this->context();
    ChooseFusedShift<T, Dim> functor{c.fields.geometry, velocities, {}, c.problem.grid.volume(), choice(moment)};
    if (!c.plan.holds_pressure()) functor.choose.keep = 0;
    for (const int d : held_axes_) functor.is_held[d] = true;
    Int3 extent = c.fields.cells().own().extent;
    extent[Dim - 1] = divide_up(extent[Dim - 1], functor.depth);
    reduce(program, "bulk velocity", extent, functor);
  }

 private:
  double* entry(Triple MeanPressureGradient::* member, int axis) const {
    MeanPressureGradient* gradient = this->fields().gradient;
    return gradient == nullptr ? nullptr : (gradient->*member).data() + axis;
  }

  void measure_means(Program& program, const T* phi, double* means) const {
    const Fields<T>& f = this->fields();
    for (const int c : held_axes_) {
      const auto record = [&](auto has_bodies) {
        reduce(program, "bulk velocity", f.cells(),
               MeasureMean<T, Dim, decltype(has_bodies)::value>{f.geometry, c, f.predicted[c], f.flags, phi,
                                                                this->context().problem.grid.volume(),
                                                                element_of(means, c)});
      };
      among_bodies_ ? record(std::true_type{}) : record(std::false_type{});
    }
  }

  /// Projects a unit shift along each axis.
  void find_responses(Program& prepare) {
    const Context<T, Dim>& c = this->context();
    const Fields<T>& f = c.fields;
    const T* phi = c.projection.phi();
    for (const int j : held_axes_) {
      potentials_[j] = c.allocate_field();
      for_each(prepare, "unit flow", f.cells(), SetUnitFlow<T, Dim>{f.cells(), f.flags, j, f.predicted});
      c.projection.solve(prepare, Moment::present());
      for_each(prepare, "keep potential", f.cells(),
               CopyLessMean<T>{f.cells(), phi, member_of(c.projection.iteration(), &Iteration::mean), potentials_[j]});
      measure_means(prepare, phi, f.gradient == nullptr ? nullptr : f.gradient->response[j].data());
    }
  }

  /// In base form the first stage's shift is a share of its R, which the base must get too.
  double base_share(Moment moment) const {
    return moment.is_first_stage() && !this->context().plan.holds_pressure() ? wray::base_weight / wray::weight(0) : 0;
  }

  ChooseShift choice(Moment moment) const {
    const Context<T, Dim>& c = this->context();
    ChooseShift choice{c.fields.gradient, {}, 0, moment.is_tendency() ? 1.0 : 0.0, c.fields.clock, moment};
    if (moment.is_stage() && c.plan.holds_pressure()) {  // the shift corrects a held acceleration
      choice.keep = 1;
      choice.share = 1 / wray::span(moment.stage());
    } else if (moment.is_stage()) {
      choice.keep = moment.is_first_stage() ? 0 : 1;
      choice.share = moment.is_last_stage() ? 1 : base_share(moment);
    }
    for (const int d : held_axes_) choice.target[d] = moment.is_tendency() ? 0 : c.problem.bulk_velocity[d].value_or(0);
    return choice;
  }

  /// Shifts `predicted`. Among bodies this follows the solve, and changes its `phi`, but not the ghosts.
  void hold(Program& program, Moment moment, T* phi) const {
    const Fields<T>& f = this->fields();
    const double share = base_share(moment);
    measure_means(program, phi, entry(&MeanPressureGradient::mean, 0));
    once(program, "choose shift", choice(moment));
    for (const int c : held_axes_) {
      for_each(program, "shift", f.cells(),
               AddShift<T>{f.cells(), entry(&MeanPressureGradient::shift, c), f.predicted[c],
                           share != 0 ? f.base[c] : nullptr, T(share), f.flags, potentials_[c], phi, c});
    }
  }

  bool among_bodies_;
  std::vector<int> held_axes_;
  Int3 columns_{-1, -1, -1};
  Components<T> potentials_{};
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_flow_rate(Context<T, Dim>& context) {
  return context.problem.holds_bulk_velocity() ? std::make_unique<FlowRate<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_flow_rate);

}  // namespace millrace
