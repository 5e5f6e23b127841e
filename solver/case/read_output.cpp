#include <algorithm>

#include "solver/case/sections.hpp"

namespace millrace {
namespace {

FrameSettings read_frames(const Entry& fields, const std::vector<Scalar>& scalars) {
  fields.allow({"every", "start", "write", "format", "precision"});
  FrameSettings frames;
  fields.if_given("every", [&](const Entry& entry) { frames.every = entry.positive(); });
  fields.attempt([&] { frames.start = fields.get("start", "0").non_negative(); });
  fields.attempt([&] {
    std::vector<std::string> names = to_strings(quantity_names);
    std::string usual = "velocity, pressure";
    for (const Scalar& scalar : scalars) {
      names.push_back(scalar.name);
      usual += ", '" + scalar.name + "'";
    }
    std::vector<int> chosen;
    for (const Entry& item : fields.get("write", "[" + usual + "]").items()) {
      const int choice = item.choice(names);
      if (std::ranges::count(chosen, choice) > 0) item.fail("is listed twice");
      chosen.push_back(choice);
      if (choice < std::ssize(quantity_names)) {
        frames.write.push_back(static_cast<Quantity>(choice));
      } else {
        frames.scalars.push_back(choice - static_cast<int>(quantity_names.size()));
      }
    }
  });
  fields.attempt([&] { fields.get("format", "hdf5").choice({"hdf5"}); });
  frames.precision = read_precision(fields.get("precision", "single"));
  return frames;
}

CheckpointSettings read_checkpoints(const Entry& entry) {
  constexpr int most_kept = 1000000;
  entry.allow({"every_wall", "every", "every_steps", "keep"});
  if (!entry.has("every") && !entry.has("every_steps")) entry.get("every_wall", "15min");
  CheckpointSettings checkpoints;
  entry.if_given("every_wall", [&](const Entry& value) { checkpoints.every_wall = value.duration(); });
  entry.if_given("every", [&](const Entry& value) { checkpoints.every = value.positive(); });
  entry.if_given("every_steps", [&](const Entry& value) { checkpoints.every_steps = value.whole(1, most_steps); });
  checkpoints.keep = static_cast<int>(entry.get("keep", "2").whole(1, most_kept));
  return checkpoints;
}

Check read_check(const Entry& entry, const std::filesystem::path& folder, const std::vector<std::string>& columns) {
  if (entry.has("fields") || entry.has("sample")) {
    entry.allow({"fields", "sample", "history", "atol", "rtol"});
  } else {
    entry.allow({"fields", "sample", "history", "reduce", "from", "value", "atol", "rtol"});
  }
  Check check;
  const std::string kind = entry.one_of({"fields", "sample", "history"});
  if (kind == "fields") {
    check.what = FieldsCheck{read_input_path(entry[kind], folder)};
  } else if (kind == "sample") {
    check.what = SampleCheck{read_input_path(entry[kind], folder)};
  } else {
    check.what =
        HistoryCheck{.column = columns[entry[kind].choice(columns)],
                     .reduce = static_cast<Reduce>(entry.get("reduce", "last").choice(to_strings(reduce_names))),
                     .from = entry.has("from") ? entry["from"].number() : -never,
                     .value = entry["value"].number()};
  }
  check.rtol = entry.get("rtol", entry.has("atol") ? "0" : "1e-9").non_negative();
  check.atol = entry.get("atol", "0").non_negative();
  return check;
}

}  // namespace

std::filesystem::path read_input_path(const Entry& entry, const std::filesystem::path& folder) {
  if (entry.text().empty()) entry.fail("the path is empty");
  std::filesystem::path path = std::filesystem::absolute(folder / entry.text());
  entry.set_text(path.string());
  return path;
}

OutputSettings read_output(const Entry& output, const std::string& name, const std::vector<Scalar>& scalars,
                           const Overrides& overrides) {
  output.allow({"directory", "history", "fields", "checkpoints"});
  OutputSettings settings;
  output.attempt([&] {
    const bool given = output.has("directory");
    const Entry directory = output.get("directory", "out");
    if (overrides.output_directory) {
      directory.set_text(overrides.output_directory->string());
    } else if (!given) {
      directory.set_text("out/" + name);
    }
    if (directory.text().empty()) directory.fail("the path is empty");
    settings.directory = directory.text();
  });
  output.attempt([&] {
    const Entry history = output.get("history", "{}");
    history.allow({"every_steps"});
    settings.history_every = history.get("every_steps", "10").whole(1, most_steps);
  });
  output.attempt([&] { settings.frames = read_frames(output.get("fields", "{}"), scalars); });
  output.attempt([&] { settings.checkpoints = read_checkpoints(output.get("checkpoints", "{}")); });
  return settings;
}

std::vector<Check> read_checks(const Entry& checks, const std::filesystem::path& folder,
                               const std::vector<std::string>& columns) {
  std::vector<Check> result;
  for (const Entry& item : checks.items()) checks.attempt([&] { result.push_back(read_check(item, folder, columns)); });
  return result;
}

}  // namespace millrace
