#include "solver/diagnostics/diagnostics.hpp"

#include <utility>

#include "kernels/diagnostics/averages.hpp"
#include "solver/diagnostics/probe_tables.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
Diagnostics<T, Dim>::Diagnostics(Device& device, const Plan& plan, const OutputSettings& output,
                                 const Flow<T, Dim>& flow, const T* pressure, int rows)
    : mean_pressure(device.allocate<double>(1)),
      flow_(flow),
      output_(output),
      to_solver_{plan.order, flow.fields.geometry.layout},
      pressure_(pressure) {
  const auto columns = [&](int width) {
    return Columns{device.allocate<double>(static_cast<std::size_t>(rows) * width), width, flow.fields.clock};
  };
  std::vector<const T*> fields(flow.fields.velocity.begin(), flow.fields.velocity.begin() + Dim);
  fields.push_back(pressure);
  for (const T* values : flow.scalars.values()) fields.push_back(values);
  const ProbeTables tables(plan, output.probes, to_solver_.layout);
  std::vector<ProbeTerm<T>> terms;
  terms.reserve(tables.terms.size());
  for (const FieldTerm& term : tables.terms)
    terms.push_back({element_of(fields[term.field], term.offset), term.weight});
  probes_ = device.upload(tables.columns);
  terms_ = device.upload(terms);
  probe_columns = columns(static_cast<int>(tables.columns.size()));

  shear_columns_.fill(-1);
  for (int face = 0; face < 2 * Dim; ++face) {
    const int own = face_of(to_solver_.axis(axis_of(face)), is_high(face));
    for (int c = 0; c < Dim && plan.problem.has_wall_on(face); ++c) {
      const int k = to_solver_.axis(c) == MeasureShear<T, Dim>::component(own, 0) ? 0 : 1;
      if (c != axis_of(face)) shear_columns_[own * (Dim - 1) + k] = shear_count_++;
    }
  }
  if (shear_count_ > 0)
    shear_weights_ = device.upload(shear_weights(plan, flow.problem, flow.boundaries.shell(), device.ranks()));
  int width = shear_count_;
  for (int d = 0; d < Dim; ++d) {
    if (plan.problem.bulk_velocity[d]) gradient_columns_[to_solver_.axis(d)] = width++;
  }
  stress_columns = columns(width);

  if (!output.averages) return;
  average_count = average_record::size(output.averages->summed(to_solver_.own(Dim), Dim).extent, Dim,
                                       static_cast<int>(plan.problem.scalars.size()));
  averages = device.allocate<double>(average_count);
}

template <class T, int Dim>
void Diagnostics<T, Dim>::measure_stresses(Program& program, const Clock* clock) const {
  const Fields<T>& f = flow_.fields;
  const Shell<Dim>& shell = flow_.boundaries.shell();
  const Columns columns{stress_columns.rows, stress_columns.width, clock};
  if (shear_count_ > 0)
    reduce(program, "wall shear", list_of(shell.size()),
           MeasureShear<T, Dim>{{shell, f.geometry.layout, f.velocity, flow_.boundaries.prescribed()},
                                shear_weights_,
                                shear_columns_,
                                columns});
  if (columns.width > shear_count_)
    once(program, "note the forcing", NoteMeanGradient{f.gradient, gradient_columns_, columns});
}

template <class T, int Dim>
void Diagnostics<T, Dim>::measure_probes(Program& program) const {
  find_mean_pressure(program);
  for_each(program, "probes", list_of(probe_columns.width),
           MeasureProbes<T>{probes_, terms_, mean_pressure, probe_columns});
}

template <class T, int Dim>
void Diagnostics<T, Dim>::find_mean_pressure(Program& program) const {
  const Fields<T>& f = flow_.fields;
  if (flow_.problem.has_face(FaceKind::pressure)) return;
  reduce(program, "mean pressure", f.geometry.layout,
         MeasureMeanPressure<T, Dim>{f.geometry, f.flags, pressure_, mean_pressure});
}

template <class T, int Dim>
void Diagnostics<T, Dim>::average(
    Program& program, const std::function<void(Program&, const std::function<void()>&)>& with_pressure) const {
  if (!output_.averages) return;
  const AverageSettings& settings = *output_.averages;
  auto* is_due = program.device().allocate<Condition>(1);
  once(program, "decide on a sample",
       DecideSample{flow_.fields.clock, averages, settings.start, settings.every_steps, is_due});
  program.run_if("the averages need a sample", is_due, [&](Program& sample) {
    sample.set_stage("averages");
    with_pressure(sample, [&] { accumulate(sample, settings); });
  });
}

template <class T, int Dim>
void Diagnostics<T, Dim>::accumulate(Program& program, const AverageSettings& settings) const {
  const Fields<T>& f = flow_.fields;
  const Layout& layout = f.geometry.layout;
  const int summed = settings.summed_axis(Dim) < 0 ? -1 : to_solver_.axis(settings.summed_axis(Dim));
  Block lines = layout.own();
  const int length = summed >= 0 ? std::exchange(lines.extent[summed], 1) : 1;
  Components<T> velocity{};
  std::array<Offset, 3> to_low_face{};
  std::array<Offset, 3> strides{};
  Offset size = 1;
  for (int c = 0; c < Dim; ++c) {
    const int own = to_solver_.axis(c);
    velocity[c] = f.velocity[own];
    to_low_face[c] = -layout.stride(own);
    strides[own] = size;
    size *= lines.extent[own];
  }
  const Offset before_first = layout.is_divided() ? layout.first_layer * strides[layout.divided_axis] : 0;
  const auto record = [&](auto is_scalar, const std::string& name, const T* values, int first_moment) {
    for_each(program, name, lines,
             Accumulate<T, Dim, decltype(is_scalar)::value>{
                 f.geometry, f.flags, velocity, to_low_face, values, summed, strides, size, length, averages,
                 element_of(averages, average_record::start_of(first_moment, size) - before_first)});
  };
  record(std::false_type{}, "average the flow", pressure_, 0);
  int index = 0;
  for (const T* values : flow_.scalars.values()) {
    record(std::true_type{}, "average " + flow_.problem.scalars[index].name, values,
           average_record::first_scalar_moment(Dim, index));
    ++index;
  }
}

template class Diagnostics<float, 2>;
template class Diagnostics<float, 3>;
template class Diagnostics<double, 2>;
template class Diagnostics<double, 3>;

}  // namespace millrace
