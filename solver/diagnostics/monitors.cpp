#include "solver/diagnostics/monitors.hpp"

#include "solver/diagnostics/flow_fields.hpp"
#include "solver/diagnostics/monitor_tables.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/lists.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

template <class T>
std::vector<int> find_links(const std::vector<MonitorPoint>& points, const std::vector<ScalarField<T>>& scalars,
                            int boundary) {
  std::vector<int> links;
  for (const MonitorPoint& point : points) {
    for (const ScalarField<T>& scalar : scalars) {
      const auto link = scalar.link_at->find({point.pressure.cell, boundary});
      links.push_back(link != scalar.link_at->end() ? link->second : -1);
    }
  }
  return links;
}

}  // namespace

template <class T, int Dim>
Monitors<T, Dim>::Monitors(const Context<T, Dim>& context) {
  Device& device = context.device;
  const Fields<T>& f = context.fields;
  const Int3 new_axis{context.solver_axis(0), context.solver_axis(1), context.solver_axis(2)};
  for (const Monitor& monitor : context.plan.setup.output.monitors) {
    const MonitorTables tables(context.plan, monitor, f.cells());
    MonitorJob<T> functor{flow_fields(context, Moment::present()),
                          upload_code(device, monitor.value.with_axes(new_axis)), device.upload(tables.points)};
    functor.is_on_boundary = monitor.boundary >= 0;
    if (functor.is_on_boundary) functor.links = device.upload(find_links(tables.points, f.scalars, monitor.boundary));
    functor.scalar_count = static_cast<int>(f.scalars.size());
    for (int d = 0; d < Dim; ++d)
      functor.lengths[d] = device.upload(std::vector<T>(tables.lengths[d].begin(), tables.lengths[d].end()));
    for (const int quantity : {0, 1, 2, FlowValue::speed, FlowValue::vorticity})
      functor.reads_velocity |= monitor.value.uses(quantity);
    functor.is_mean = monitor.kind == Monitor::Kind::mean;
    functor.sense = (monitor.kind == Monitor::Kind::max ? 1 : 0) - (monitor.kind == Monitor::Kind::min ? 1 : 0);
    functor.column = context.history.bind(monitor.name);
    jobs_.push_back({monitor.name, tables.is_list ? Block{{}, list_of(tables.points.size())} : tables.block,
                     !tables.is_list && context.plan.walls == nullptr, functor});
  }
}

template <class T, int Dim>
void Monitors<T, Dim>::measure(Program& program, const HistoryColumns& row, const RowPressure<T>& pressure) const {
  for (Job job : jobs_) {
    job.functor.row = row;
    job.functor.flow.pressure = pressure;
    job.is_plain ? reduce(program, job.name, job.range, MeasureMonitor<T, Dim, true>{job.functor})
                 : reduce(program, job.name, job.range, MeasureMonitor<T, Dim, false>{job.functor});
  }
}

template class Monitors<float, 2>;
template class Monitors<float, 3>;
template class Monitors<double, 2>;
template class Monitors<double, 3>;

}  // namespace millrace
