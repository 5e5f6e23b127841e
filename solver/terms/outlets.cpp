// Several outlets split the flow by their resistance: each opens to the same ambient pressure.
#include "kernels/terms/outlets.hpp"

#include "solver/runtime/record.hpp"
#include "solver/step/lists.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

bool is_taken(const Drain& drain) { return drain.outlets.size() <= most_outlets; }

template <class T, int Dim>
class Outlets final : public Term<T, Dim> {
 public:
  explicit Outlets(Context<T, Dim>& c) : Term<T, Dim>(c, "an outflow beside another way out") {
    const AmbientPressure ambient(c.plan.problem(), c.plan.levels);
    std::vector<OutletPoint> points;
    std::vector<OutletState> outlets;
    std::vector<Transfer> transfers;
    for (const Drain& drain : c.plan.drains) {
      if (!is_taken(drain)) continue;
      const int source = drain.has_pressure_face ? -1 : static_cast<int>(outlets.size());
      for (const Outlet& outlet : drain.outlets) {
        const auto number = static_cast<int>(outlets.size());
        if (number != source) transfers.push_back({number, source, 0});
        outlets.push_back(describe(outlet, number, ambient, points));
        first_point_.push_back(static_cast<int>(points.size()));
      }
    }
    points_ = upload_list(c.device, points);
    transfers_ = {c.device.upload(outlets), static_cast<int>(outlets.size()), c.device.upload(transfers),
                  static_cast<int>(transfers.size()),
                  c.device.template allocate<double>(transfers.size() * transfers.size())};
    find_potentials(c.prepare);
  }

  int words_moved() const override { return transfers_.count + 2; }

  /// With a held pressure, phi is only its change. Else it is the pressure over the step so far.
  void after_solve(Program& program, Moment moment) const override {
    const Context<T, Dim>& c = this->context();
    double share = moment.is_tendency() ? 1 : 0;
    if (moment.is_stage() && !c.plan.holds_pressure()) share = wray::reach(moment.stage());
    even_out(program, c.projection.phi(), share, moment);
    shift_faces(program);
  }

  /// The held pressure follows its outlets' own, which backflow changes, and loses what implicit diffusion adds there.
  void update(Program& program, Moment moment) const override {
    const Plan& plan = this->context().plan;
    if (plan.has_implicit_viscosity() ? moment.is_stage() : plan.holds_pressure() && moment.is_last_stage())
      even_out(program, this->fields().held_pressure, 1, Moment::present());
  }

 private:
  /// Adds this rank's points.
  OutletState describe(const Outlet& outlet, int number, const AmbientPressure& ambient,
                       std::vector<OutletPoint>& points) const {
    const Plan& plan = this->context().plan;
    const Grid& grid = plan.problem().grid;
    const Renumbering to_solver{plan.order, this->fields().cells()};
    OutletState state{};
    for (const FaceIndex face : outlet) {
      const bool is_low = face.at[face.c] < 0;
      const Int3 cell = face.at + along(face.c, is_low ? 1 : 0);
      const double area = grid.cell_volume(cell) / grid.axes[face.c].width(cell[face.c]);
      state.area += area;
      state.ambient += area * ambient(grid.centre(cell));
      if (to_solver.owns(cell))
        points.push_back(
            {to_solver.offset(face), to_solver.layout(to_solver.cell(cell)), is_low ? -area : area, number});
    }
    state.ambient /= state.area;
    return state;
  }

  /// This needs `predicted` to be zero, and leaves it so.
  void find_potentials(Program& prepare) {
    const Context<T, Dim>& c = this->context();
    const T* phi = c.projection.phi();
    std::vector<T*> potentials;
    for (int i = 0; i < transfers_.count; ++i) {
      potentials.push_back(c.allocate_field());
      once(prepare, "unit transfer", SetOneTransfer{transfers_, i, 1});
      shift_faces(prepare);
      c.projection.solve(prepare, Moment::present());
      for_each(prepare, "keep potential", c.fields.cells(),
               CopyLessMean<T>{c.fields.cells(), phi, member_of(c.projection.iteration(), &Iteration::mean),
                               potentials.back()});
      measure_outlets(prepare, potentials.back());
      once(prepare, "note response", NoteResponse{transfers_, i});
      once(prepare, "undo transfer", SetOneTransfer{transfers_, i, -1});
      shift_faces(prepare);
    }
    potentials_ = c.device.upload(potentials);
  }

  void measure_outlets(Program& program, const T* pressure) const {
    for (int k = 0; k < transfers_.outlet_count; ++k) {
      reduce(program, "outlet pressure", list_of(first_point_[k + 1] - first_point_[k]),
             MeasureOutlet<T>{element_of(points_.items, first_point_[k]), pressure, this->fields().velocity[0],
                              element_of(transfers_.outlets, k)});
    }
  }

  void shift_faces(Program& program) const {
    for_each(program, "shift outlets", list_of(points_.size),
             ShiftOutlets<T>{points_.items, transfers_.outlets, this->fields().predicted[0]});
  }

  void even_out(Program& program, T* pressure, double share, Moment moment) const {
    const Fields<T>& f = this->fields();
    measure_outlets(program, pressure);
    once(program, "choose transfers", ChooseTransfers{transfers_, share, f.clock, moment});
    for_each(program, "add potentials", f.cells(),
             AddPotentials<T>{f.cells(), f.flags, transfers_.list, potentials_, transfers_.count, pressure});
    this->context().boundaries.fill_pressure_ghosts(program, pressure);
  }

  DeviceList<OutletPoint> points_;
  std::vector<int> first_point_{0};  ///< of each outlet, and one more
  Transfers transfers_{};
  T* const* potentials_ = nullptr;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_outlets(Context<T, Dim>& context) {
  return std::ranges::any_of(context.plan.drains, is_taken) ? std::make_unique<Outlets<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_outlets);

}  // namespace millrace
