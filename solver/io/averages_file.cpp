#include "solver/io/averages_file.hpp"

#include <fmt/format.h>

#include "kernels/averages.hpp"
#include "solver/bodies/solid.hpp"
#include "solver/io/frame.hpp"

namespace millrace {
namespace {

using Values = std::vector<double>;

/// Means over time, and over the fluid along the averaged axes.
class Means {
 public:
  Means(const Case& setup, const Snapshot& snapshot)
      : fine_(setup.problem.grid),
        settings_(setup.output.averages.value_or(AverageSettings{})),
        record_(snapshot.averages),
        grid_(fine_) {
    for (int d = 0; d < grid_.dimensions(); ++d) {
      if (settings_.over[d]) grid_.axes[d] = Axis({fine_.axes[d].low(), fine_.axes[d].high()});
    }
    fluid_.resize(grid_.cell_count());
    for_each_index(fine_.cells(), [&](Int3 at) {
      if (!snapshot.solid || snapshot.solid->mask.owner(Mask::centres, at) == 0) fluid_[number(at)] += weight(at, -1);
    });
  }

  const Grid& grid() const { return grid_; }
  bool is_fluid(std::size_t cell) const { return fluid_[cell] > 0; }

  Values operator()(int moment) const {
    const Int3 extent = settings_.summed_cells(fine_);
    const Offset entries = Offset{extent[0]} * extent[1] * extent[2];
    const double duration = record_[average_record::last_time] - record_[average_record::first_time];
    const double* entry = &record_[average_record::start_of(moment, entries) + (duration > 0 ? 0 : entries)];
    Values means(fluid_.size());
    for_each_index(extent, [&](Int3 at) {
      means[number(at)] += weight(at, settings_.summed_axis(fine_.dimensions())) * *entry++;
    });
    for (std::size_t i = 0; i < means.size(); ++i)
      means[i] = is_fluid(i) ? means[i] / (fluid_[i] * (duration > 0 ? duration : 1)) : 0;
    return means;
  }

  /// The mean of a product less the product of the means.
  Values central(int product, int first, int second) const {
    Values result = (*this)(product);
    const Values a = (*this)(first);
    const Values b = (*this)(second);
    for (std::size_t i = 0; i < result.size(); ++i) result[i] -= a[i] * b[i];
    if (first == second) std::ranges::replace_if(result, [](double value) { return value < 0; }, 0);  // by rounding
    return result;
  }

  /// With a mean of zero over the fluid.
  Values levelled(Values values) const {
    double sum = 0;
    double volume = 0;
    for_each_index(grid_.cells(), [&](Int3 at) {
      double share = fluid_[grid_.number(at)];
      for (int d = 0; d < grid_.dimensions(); ++d) share *= settings_.over[d] ? 1 : grid_.axes[d].width(at[d]);
      sum += share * values[grid_.number(at)];
      volume += share;
    });
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= is_fluid(i) ? sum / volume : 0;
    return values;
  }

 private:
  std::size_t number(Int3 at) const {
    for (int d = 0; d < 3; ++d) at[d] = settings_.over[d] ? 0 : at[d];
    return grid_.number(at);
  }

  double weight(Int3 at, int skipped_axis) const {
    double product = 1;
    for (int d = 0; d < fine_.dimensions(); ++d)
      product *= settings_.over[d] && d != skipped_axis ? fine_.axes[d].width(at[d]) : 1;
    return product;
  }

  const Grid& fine_;
  AverageSettings settings_;
  const Values& record_;
  Grid grid_;
  Values fluid_;
};

/// Calls `take(name, values)` for each quantity after the velocity.
void for_each_quantity(const Problem& problem, const Means& means,
                       const std::function<void(const std::string&, const Values&)>& take) {
  const int dimensions = problem.grid.dimensions();
  Values pressure = problem.has_face(FaceKind::pressure) ? means(dimensions) : means.levelled(means(dimensions));
  for (double& value : pressure) value *= problem.density;
  take("pressure", pressure);
  for (const auto& [c, d] : {std::pair{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}) {
    if (d < dimensions)
      take(std::string(component_names[c]) + component_names[d],
           means.central(average_record::product(dimensions, c, d), c, d));
  }
  for (int i = 0; i < std::ssize(problem.scalars); ++i) {
    const std::string& name = problem.scalars[i].name;
    const int first = average_record::first_scalar_moment(dimensions, i);
    const int own = first + dimensions;
    take(name, means(own));
    take(name + ".variance", means.central(own + 1, own, own));
    for (int c = 0; c < dimensions; ++c) take(name + "." + component_names[c], means.central(first + c, c, own));
  }
}

void write_fields(Hdf5File& file, const Problem& problem, const Means& means) {
  const int dimensions = problem.grid.dimensions();
  const auto write = [&](const std::string& name, int components, const auto& value) {
    file.write("/fields/" + name, dataset_shape(means.grid().cells(), dimensions, components), false,
               [&](std::size_t index, std::span<double> slab) {
                 for (std::size_t i = 0; i < slab.size(); ++i) slab[i] = value(index * slab.size() + i);
               });
  };
  std::array<Values, 3> velocity;
  for (int c = 0; c < dimensions; ++c) velocity[c] = means(c);
  write("velocity", 3, [&](std::size_t i) { return velocity[i % 3].empty() ? 0 : velocity[i % 3][i / 3]; });
  velocity = {};
  for_each_quantity(problem, means, [&](const std::string& name, const Values& values) {
    write(name, 1, [&](std::size_t i) { return values[i]; });
  });
  if (!problem.bodies.empty()) write("solid", 1, [&](std::size_t i) { return means.is_fluid(i) ? 0 : 1; });
}

std::string profile_text(const Problem& problem, const Means& means, int axis) {
  std::vector<std::string> lines{axis_names[axis]};
  for (int i = 0; i < means.grid().axes[axis].cells(); ++i)
    lines.push_back(fmt::format("{}", means.grid().axes[axis].centre(i)));
  const auto add_column = [&](const std::string& name, const Values& values) {
    lines[0] += "," + (name == "pressure" ? "p" : name);
    for (std::size_t i = 0; i < values.size(); ++i) lines[i + 1] += fmt::format(",{}", values[i]);
  };
  for (int c = 0; c < problem.grid.dimensions(); ++c) add_column(component_names[c], means(c));
  for_each_quantity(problem, means, add_column);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

}  // namespace

bool has_samples(const Snapshot& snapshot) {
  return !snapshot.averages.empty() && snapshot.averages[average_record::samples] > 0;
}

void write_averages(const fs::path& folder, const Case& setup, const Snapshot& snapshot) {
  const Means means(setup, snapshot);
  write_atomically(folder / "averages.h5", false, [&](const fs::path& temporary) {
    Hdf5File file(temporary, Hdf5File::Mode::create);
    write_header(file, means.grid(), snapshot.averages[average_record::last_time], snapshot.clock.step);
    file.set_attribute("/", "case", setup.yaml);
    file.set_attribute("/", "start", snapshot.averages[average_record::first_time]);
    file.set_attribute("/", "samples", static_cast<std::int64_t>(snapshot.averages[average_record::samples]));
    write_fields(file, setup.problem, means);
    file.close();
  });
  const std::vector<Axis>& axes = means.grid().axes;
  const auto is_left = [](const Axis& axis) { return axis.cells() > 1; };
  if (std::ranges::count_if(axes, is_left) != 1) return;
  write_text(folder / "profile.csv",
             profile_text(setup.problem, means, static_cast<int>(std::ranges::find_if(axes, is_left) - axes.begin())));
}

}  // namespace millrace
