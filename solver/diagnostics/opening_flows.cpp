#include "solver/diagnostics/opening_flows.hpp"

#include "kernels/diagnostics/opening_flows.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/opening_points.hpp"

namespace millrace {

template <class T, int Dim>
OpeningFlows<T, Dim>::OpeningFlows(const Context<T, Dim>& context) : context_(context) {
  const Plan& plan = context.plan;
  const Problem& problem = plan.problem();
  const Renumbering to_solver{plan.order, context.fields.cells()};
  for (const int part : problem.openings()) {
    std::vector<OpeningPoint> points;
    problem.for_each_cell_of(part, [&](Int3 at) {
      const OpeningPoint point =
          opening_point(problem.grid, plan.solid.get(), to_solver, at, problem.face_of_part(part), part);
      if (to_solver.owns(at) && point.aperture > 0) points.push_back(point);
    });
    const std::string name = problem.boundary_name(problem.boundary_of_part(part));
    openings_.push_back({upload_list(context.device, points), problem.part(part).kind == FaceKind::pressure,
                         context.history.bind(name + ".flow")});
    for (const char* column : {".p", ".p_total"}) context.history.bind(name + column);
  }
}

template <class T, int Dim>
void OpeningFlows<T, Dim>::measure(Program& program, const HistoryColumns& row, const RowPressure<T>& pressure,
                                   bool follows_step) const {
  if (is_empty()) return;
  const Fields<T>& f = context_.fields;
  const Problem& problem = context_.plan.problem();
  // Among bodies no solve precedes a row, and a checkpoint does not hold the last stage's pressures on the faces.
  const Boundaries<T, Dim>& boundaries = context_.boundaries;
  if (context_.projection.is_masked() && !follows_step && boundaries.face_pressures() != nullptr)
    for_each(program, "face pressures", list_of(boundaries.shell().size()),
             boundaries.pressure_faces(Moment::present(), StoredVelocities<T>{f.velocity, f.predicted}));
  for (const auto& [points, is_pressure_face, first_column] : openings_) {
    reduce(program, "opening", list_of(points.size),
           MeasureOpening<T, Dim>{f.geometry, boundaries.shell(), points.items, f.velocity, pressure,
                                  is_pressure_face ? boundaries.face_pressures() : nullptr,
                                  context_.plan.levels.pressure, problem.density, row, first_column});
  }
}

template class OpeningFlows<float, 2>;
template class OpeningFlows<float, 3>;
template class OpeningFlows<double, 2>;
template class OpeningFlows<double, 3>;

}  // namespace millrace
