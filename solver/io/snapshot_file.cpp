#include "solver/io/snapshot_file.hpp"

#include <fmt/format.h>

#include "kernels/diagnostics/averages.hpp"
#include "solver/error.hpp"
#include "solver/geometry/body_geometry.hpp"
#include "solver/io/checksum.hpp"
#include "solver/io/derived.hpp"
#include "solver/io/frame.hpp"
#include "solver/io/moving_surfaces.hpp"

namespace millrace {
namespace {

struct ClockAttribute {
  const char* name;
  double ClockState::* member;
};

constexpr auto clock_attributes = std::to_array<ClockAttribute>({{"time_error", &ClockState::time_error},
                                                                 {"last_dt", &ClockState::last_dt},
                                                                 {"longest_dt", &ClockState::longest_dt},
                                                                 {"speed", &ClockState::cfl_rate},
                                                                 {"speed_growth", &ClockState::cfl_rate_growth},
                                                                 {"rate_of_change", &ClockState::rate_of_change}});

/// Only a whole frame has them.
std::vector<GridArray> face_velocities(const Problem& problem, const Snapshot& snapshot,
                                       const FrameSettings& settings) {
  if (!has_centred_velocity(settings)) return {};
  const DerivedFields derived(problem, snapshot);
  std::vector<GridArray> arrays;
  for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
    const Block layer = problem.grid.cells_beside(face);
    const auto fill_row = [=](Int3 start, std::span<double> row) {
      for (int i = 0; i < std::ssize(row); ++i)
        row[i] = derived.face_velocity(face, i % 3, start + layer.first + along(0, i / 3));
    };
    arrays.push_back({{fmt::format("/faces/{}/velocity", face_names[face]), 3,
                       settings.precision == Precision::single_precision, fill_row},
                      layer});
  }
  return arrays;
}

void write_arrays(Hdf5File& file, const std::vector<GridArray>& arrays, int dimensions) {
  for (const auto& [source, cells] : arrays)
    write_rows(file, source.name, cells.extent + source.on_faces, dimensions, source);
}

void write_fields(Hdf5File& file, const Case& setup, const Snapshot& snapshot, const FrameSettings& settings,
                  const View& view) {
  write_content(file, frame_content(setup, snapshot, settings, view));
  write_moving_surfaces(file, snapshot);
  if (view.is_whole()) write_arrays(file, face_velocities(setup.problem, snapshot, settings), view.grid().dimensions());
}

/// What must stay the same for stored averages to go on.
std::vector<double> average_terms(const Case& setup) {
  if (!setup.output.averages) return {};
  return {setup.output.averages->start,
          static_cast<double>(setup.output.averages->summed_axis(setup.problem.grid.dimensions()))};
}

/// Calls `body` for blocks of about a megabyte, in the order of the file.
void for_each_run(const Block& block, int dimensions, const std::function<void(const Block&)>& body) {
  constexpr Offset run_values = 1 << 17;
  const int slowest = dimensions - 1;
  const Offset slab = Offset{block.extent[0]} * (dimensions == 3 ? block.extent[1] : 1);
  const auto slabs = static_cast<int>(std::max<Offset>(1, run_values / slab));
  for (int done = 0; done < block.extent[slowest]; done += slabs) {
    Block run{block.first + along(slowest, done), block.extent};
    run.extent[slowest] = std::min(slabs, block.extent[slowest] - done);
    body(run);
  }
}

void write_average_record(Hdf5File& file, const Case& setup, const Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  const Int3 extent = setup.output.averages.value_or(AverageSettings{}).summed_cells(grid);
  const auto size = average_record::size(extent, grid.dimensions(), static_cast<int>(snapshot.scalars.size()));
  file.write_pieces("/state/averages", size, [&](const Hdf5File::Append& append) {
    append(std::span(snapshot.averages).first(average_record::moments));
    for (const HostField& array : snapshot.average_arrays) {
      for_each_run({{}, extent}, grid.dimensions(), [&](const Block& run) {
        std::vector<double> values;
        for_each_in(run, [&](Int3 at) { values.push_back(array(at)); });
        append(values);
      });
    }
  });
}

/// Of sums along the axis that the ranks divide, the first rank takes all.
void read_average_record(const Hdf5File& file, const Grid& grid, const AverageSettings& settings, Snapshot& snapshot) {
  const std::string name = "/state/averages";
  const auto scalars = static_cast<int>(snapshot.scalars.size());
  const Int3 extent = settings.summed_cells(grid);
  const auto size = static_cast<std::size_t>(average_record::size(extent, grid.dimensions(), scalars));
  const Field whole{extent, 1, {}};
  const std::size_t entries = whole.index(along(2, extent[2]));
  const bool lacks_speed = file.shape(name) == DatasetShape{size - 2 * entries};
  if (!lacks_speed && file.shape(name) != DatasetShape{size})
    throw InputError(fmt::format("{}: {} does not fit the case", file.path().string(), name));
  snapshot.hold_averages(average_record::arrays(grid.dimensions(), scalars));
  std::ranges::fill(snapshot.averages, 0);
  std::ranges::copy(file.read(name, {0}, {average_record::moments}), snapshot.averages.begin());
  if (const int summed = settings.summed_axis(grid.dimensions()); summed >= 0 && snapshot.own.first[summed] > 0) return;

  std::size_t start = average_record::moments;
  for (const HostField& array : snapshot.average_arrays) {
    for_each_run(snapshot.average_block, grid.dimensions(), [&](const Block& run) {
      if (lacks_speed && start >= size - 2 * entries)
        return for_each_in(run, [&](Int3 at) { array.set(at, average_record::unknown_speed); });
      const std::size_t first = whole.index(run.first);
      const std::vector<double> values =
          file.read(name, {start + first}, {whole.index(run.first + run.extent + Int3{-1, -1, -1}) - first + 1});
      for_each_in(run, [&](Int3 at) { array.set(at, values[whole.index(at) - first]); });
    });
    start += entries;
  }
}

/// Differences from levels lie in a group of their own, so that no reader takes them for the values.
std::string dataset_of(const Snapshot::Field& field, const Case& setup, const Levels& levels) {
  const bool is_relative = field.face_axis == StateRegistry::at_centres && levels != Levels(setup.problem);
  return (is_relative ? "/state/relative/" : "/state/") + field.name;
}

void write_levels(Hdf5File& file, const Levels& levels) {
  const auto [x, y, z] = levels.pressure.gradient;
  std::vector<double> values{levels.ambient, levels.pressure.constant, x, y, z};
  for (const auto [level, reference] : levels.scalars) values.insert(values.end(), {level, reference});
  file.write("/state/levels", values);
}

FieldSource field_source(const DerivedFields& derived, const FrameItem& item, const View& view, bool single) {
  SolidTest is_left_out;
  if (derived.has_bodies() && item.leaves_solids_out())
    is_left_out = [derived](Int3 at) { return derived.owner(at) != 0; };
  const RowSource fine = [=](Int3 start, std::span<double> row) { derived.fill_row(item.value, start, row); };
  return {item.name, item.value.components, single || item.value.kind == FrameValue::Kind::solid,
          [=, placed = view.on_faces(item.on_faces)](Int3 start, std::span<double> row) {
            placed.fill_row(start, row, item.value.components, fine, is_left_out);
          },
          item.on_faces};
}

/// One more entry along a face field's own axis, for the low side of the box.
Int3 extra_entries(const Snapshot::Field& field) { return along(field.face_axis); }
Int3 first_entry(const Snapshot::Field& field) { return along(field.face_axis, -1); }

std::vector<GridArray> state_arrays(const Case& setup, const Snapshot& snapshot) {
  std::vector<GridArray> arrays;
  for (const Snapshot::Field& field : snapshot.fields) {
    const auto fill_row = [&field](Int3 start, std::span<double> row) {
      for (int i = 0; i < std::ssize(row); ++i) row[i] = field.values(start + first_entry(field) + along(0, i));
    };
    arrays.push_back({{dataset_of(field, setup, snapshot.levels), 1, setup.precision == Precision::single_precision,
                       fill_row, extra_entries(field)},
                      {{}, setup.problem.grid.cells()}});
  }
  return arrays;
}

}  // namespace

FrameContent frame_content(const Case& setup, const Snapshot& snapshot, const FrameSettings& settings,
                           const View& view) {
  FrameContent content{view.grid(), snapshot.clock.time, snapshot.clock.step, setup.yaml, {}};
  const DerivedFields derived(setup.problem, snapshot);
  for (const FrameItem& item : frame_items(setup.problem, settings))
    content.fields.push_back(field_source(derived, item, view, settings.precision == Precision::single_precision));
  return content;
}

std::vector<double> field_values(const Problem& problem, const Snapshot& snapshot, const FrameItem& item) {
  const FieldSource source = field_source(DerivedFields(problem, snapshot), item, View(problem.grid), false);
  Field field{problem.grid.cells() + item.on_faces, source.components, {}};
  field.values.resize(field.index(along(2, field.extent[2])));
  for_each_index({1, field.extent[1], field.extent[2]}, [&](Int3 start) {
    source.fill_row(start, std::span(field.values).subspan(field.index(start), field.index(along(0, field.extent[0]))));
  });
  return std::move(field.values);
}

std::vector<GridArray> shared_arrays(const Case& setup, const Snapshot& snapshot, SharedKind kind) {
  const Grid& grid = setup.problem.grid;
  const FrameSettings settings = kind == SharedKind::frame ? setup.output.frames : checkpoint_content(setup);
  std::vector<GridArray> arrays = face_velocities(setup.problem, snapshot, settings);
  FrameContent content = frame_content(setup, snapshot, settings, View(grid));
  for (FieldSource& source : content.fields) {
    source.name.insert(0, "/fields/");
    arrays.push_back({source, {{}, grid.cells()}});
  }
  if (kind != SharedKind::frame) std::ranges::copy(state_arrays(setup, snapshot), std::back_inserter(arrays));
  return arrays;
}

void write_frame(const fs::path& path, const Case& setup, const Snapshot& snapshot, const FrameSettings& content,
                 const View& view, const fs::path& begun) {
  write_or_complete(path, begun, false, [&](Hdf5File& file) { write_fields(file, setup, snapshot, content, view); });
}

FrameSettings checkpoint_content(const Case& setup) {
  FrameSettings content{.write = {Quantity::velocity, Quantity::pressure}, .precision = setup.precision};
  for (int i = 0; i < std::ssize(setup.problem.scalars); ++i) content.scalars.push_back(i);
  return content;
}

void write_checkpoint(const fs::path& path, const Case& setup, const Snapshot& snapshot, const WrittenTimes& times,
                      const std::vector<double>& input_checksums, const fs::path& begun) {
  const Grid& grid = setup.problem.grid;
  write_or_complete(path, begun, true, [&](Hdf5File& file) {
    write_fields(file, setup, snapshot, checkpoint_content(setup), View(grid));
    write_arrays(file, state_arrays(setup, snapshot), grid.dimensions());
    for (const Snapshot::Numbers& entry : snapshot.numbers) file.write("/state/" + entry.name, entry.values);
    if (snapshot.levels != Levels(setup.problem)) write_levels(file, snapshot.levels);
    if (snapshot.solid) file.set_attribute("/state", "solid_digest", std::int64_t{snapshot.solid->digest()});
    if (!snapshot.averages.empty()) {
      write_average_record(file, setup, snapshot);
      file.write("/state/average_terms", average_terms(setup));
    }
    if (!input_checksums.empty()) file.write("/state/input_checksums", input_checksums);
    file.write("/state/frame_times", times.frames);
    for (const auto& [name, slice_times] : times.slices) file.write("/state/slice_times/" + name, slice_times);
    for (const auto& [name, member] : clock_attributes) file.set_attribute("/state", name, snapshot.clock.*member);
  });
}

std::optional<Levels> read_levels(const Hdf5File& file) {
  constexpr std::size_t of_pressure = 5;
  if (!file.has("/state/levels")) return std::nullopt;
  const std::vector<double> values = file.read("/state/levels");
  if (values.size() < of_pressure) throw InputError(file.path().string() + ": /state/levels is too short");
  Levels levels;
  levels.ambient = values[0];
  levels.pressure = {values[1], {values[2], values[3], values[4]}};
  for (std::size_t i = of_pressure; i + 1 < values.size(); i += 2) levels.scalars.push_back({values[i], values[i + 1]});
  return levels;
}

Checkpoint open_checkpoint(const fs::path& path, bool is_verified) {
  if (!is_verified) verify_checksum(path);
  const FrameFile frame(path);
  const Hdf5File& file = frame.file();
  if (!file.has("/state")) throw InputError(path.string() + " is a frame, not a checkpoint");
  Checkpoint checkpoint{path, file.text_attribute("/", "case"), {}, {file.read("/state/frame_times"), {}}};
  if (file.has("/state/slice_times")) {
    for (const std::string& name : file.members("/state/slice_times"))
      checkpoint.times.slices[name] = file.read("/state/slice_times/" + name);
  }
  if (file.has_attribute("/state", "solid_digest"))
    checkpoint.solid_digest = file.number_attribute("/state", "solid_digest");
  if (file.has("/state/input_checksums")) checkpoint.input_checksums = file.read("/state/input_checksums");
  checkpoint.levels = read_levels(file);
  checkpoint.clock.time = file.number_attribute("/", "time");
  checkpoint.clock.step = static_cast<std::int64_t>(file.number_attribute("/", "step"));
  for (const auto& [name, member] : clock_attributes) checkpoint.clock.*member = file.number_attribute("/state", name);
  return checkpoint;
}

void read_state(const Checkpoint& checkpoint, const Case& setup, Snapshot& snapshot) {
  const Grid& grid = setup.problem.grid;
  const FrameFile frame(checkpoint.path);
  const Hdf5File& file = frame.file();
  const auto stays_zero = [&](Missing missing, const std::string& name) {
    return missing == Missing::zero && !file.has(name);
  };
  snapshot.clock = checkpoint.clock;
  for (Snapshot::Numbers& entry : snapshot.numbers) {
    const std::string name = "/state/" + entry.name;
    if (stays_zero(entry.missing, name)) continue;
    if (file.shape(name) != DatasetShape{entry.values.size()})
      throw InputError(fmt::format("{}: {} does not fit the case", checkpoint.path.string(), name));
    entry.values = file.read(name);
  }
  if (setup.output.averages && file.has("/state/averages") &&
      file.read("/state/average_terms") == average_terms(setup)) {
    read_average_record(file, grid, *setup.output.averages, snapshot);
  }
  for (const Snapshot::Field& field : snapshot.fields) {
    const std::string name = dataset_of(field, setup, snapshot.levels);
    if (stays_zero(field.missing, name)) continue;
    for_each_run({snapshot.own.first, snapshot.own.extent + extra_entries(field)}, grid.dimensions(),
                 [&](const Block& run) {
                   const Field values = frame.read(name, grid.cells() + extra_entries(field), run);
                   for_each_index(run.extent,
                                  [&](Int3 at) { field.values.set(run.first + first_entry(field) + at, values(at)); });
                 });
  }
}

}  // namespace millrace
