#include "solver/sweep/dataset.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/io/named_dimensions.hpp"

namespace millrace {
namespace {

fs::path dataset_path(const fs::path& directory, std::size_t number) {
  return directory / (number == 0 ? "dataset.h5" : fmt::format("dataset_{}.h5", number + 1));
}

/// The members that share a grid.
struct Stack {
  Grid grid;  ///< has no axes until a member has a frame
  std::vector<std::size_t> members;
  std::vector<MemberFrames> frames;
  std::set<std::string> doubles;  ///< the fields that some member starts in double precision
};

std::vector<Stack> sort_into_stacks(const Members& members, std::map<std::size_t, MemberFrames>& known) {
  std::vector<Stack> stacks(1);
  for (std::size_t member = 0; member < members.size(); ++member) {
    MemberFrames& own = known.try_emplace(member, members.directory() / Members::name(member)).first->second;
    Stack* stack = &stacks.front();
    if (!own.on_grid.empty()) {
      const auto found = std::ranges::find_if(
          stacks, [&](const Stack& other) { return other.grid.axes.empty() || other.grid == own.grid; });
      stack = found != stacks.end() ? &*found : &stacks.emplace_back();
      stack->grid = own.grid;
      for (const StoredArray& field : own.on_grid.begin()->second.fields) {
        if (!field.single) stack->doubles.insert(field.name);
      }
    }
    stack->members.push_back(member);
    stack->frames.push_back(std::move(own));
  }
  if (stacks.front().grid.axes.empty()) stacks.clear();
  return stacks;
}

class StackWriter {
 public:
  StackWriter(const fs::path& path, const Stack& stack, const Members& members)
      : file_(path, Hdf5File::Mode::create), stack_(stack), members_(members), count_(stack.members.size()) {
    for (const MemberFrames& frames : stack.frames) frames_ = std::max(frames_, frames.count);
  }

  void write(bool links) {
    write_header(file_, stack_.grid);
    file_.set_attribute("/", "dataset", std::string(links ? "link" : "copy"));
    write_numbers("/member", count_, [&](std::size_t i) { return stack_.members[i]; });
    write_numbers("/frame", frames_, std::identity());
    write_parameters();
    write_fields(links);
    if (!links) write_final_states();
    file_.close();
  }

 private:
  struct StackedField {
    DatasetShape shape;
    std::vector<VirtualPiece> pieces;
  };

  void write_numbers(const std::string& name, std::size_t count,
                     const std::function<std::size_t(std::size_t)>& number) {
    file_.write(name, {count}, Hdf5File::Storage::integer,
                [&](std::size_t i, std::span<double> entry) { entry[0] = static_cast<double>(number(i)); });
    file_.make_scale(name);
  }

  /// As numbers if all of a key's values are, and otherwise as text.
  void write_parameters() {
    std::vector<std::string> coordinates{"time"};
    for (std::size_t k = 0; k < members_.keys().size(); ++k) {
      const std::string key = replaced(members_.keys()[k], "/", "_");
      std::vector<std::string> values(count_);
      for (std::size_t i = 0; i < count_; ++i) values[i] = members_.values(stack_.members[i])[k];
      try {
        std::vector<double> numbers(count_);
        for (std::size_t i = 0; i < count_; ++i) numbers[i] = parse_expression(values[i], {})();
        file_.write("/parameters/" + key, numbers);
      } catch (const InputError&) {
        file_.write("/parameters/" + key, values);
      }
      file_.attach_scales("/parameters/" + key, {"/member"});
      if (key.find('.') == std::string::npos) continue;  // then the name may be a group's or a field's
      file_.link("/parameters/" + key, "/" + key);
      coordinates.push_back(key);
    }
    file_.set_attribute("/", "coordinates", fmt::format("{}", fmt::join(coordinates, " ")));
  }

  void write_fields(bool links) {
    std::map<std::string, StackedField> fields;
    std::vector<double> times(count_ * frames_, std::nan(""));
    for (std::size_t i = 0; i < count_; ++i) {
      for (const auto& entry : stack_.frames[i].on_grid) {
        unless_damaged([&] {
          const auto& [number, frame] = entry;
          for (const StoredArray& array : frame.fields)
            add_piece(fields[array.name], frame.file, array, {i, number}, links);
          times[i * frames_ + number] = frame.time;
        });
      }
    }
    file_.write("/time", {count_, frames_}, false,
                [&](std::size_t i, std::span<double> row) { std::copy_n(&times[i * frames_], frames_, row.begin()); });
    file_.attach_scales("/time", {"/member", "/frame"});
    NamedDimensions dimensions(file_, stack_.grid);
    for (const auto& [name, field] : fields) {
      if (links) file_.write_virtual(name, field.shape, !stack_.doubles.contains(name), field.pieces);
      dimensions.show(fs::path(name).filename().string(), {"/member", "/frame"});
    }
  }

  void add_piece(StackedField& field, const fs::path& frame, const StoredArray& array, const DatasetShape& index,
                 bool links) {
    DatasetShape shape = array.shape;
    shape.insert(shape.begin(), {count_, frames_});
    if (field.shape.empty()) {
      field.shape = shape;
      if (!links) file_.create_stack(array.name, shape, 2, !stack_.doubles.contains(array.name));
    }
    if (shape != field.shape) return;  // its location differs
    if (!links) return file_.copy_piece(array.name, index, frame, array);
    field.pieces.push_back({index[0], index[1], frame.lexically_relative(members_.directory())});
  }

  /// In /final, and for members with other grids in /final_2 and so on.
  void write_final_states() {
    std::vector<Grid> grids;
    std::deque<NamedDimensions> dimensions;
    std::vector<std::vector<double>> times;
    const auto group = [](std::size_t number) {
      return number == 0 ? "/final/" : fmt::format("/final_{}/", number + 1);
    };
    for (std::size_t i = 0; i < count_; ++i) {
      const fs::path folder = members_.directory() / Members::name(stack_.members[i]);
      if (fs::exists(folder / "diverged.h5")) continue;
      unless_damaged([&] {
        const FrameFile state(folder / "final.h5");
        const std::size_t number = std::ranges::find(grids, state.grid()) - grids.begin();
        if (number == grids.size()) {
          dimensions.emplace_back(file_, grids.emplace_back(state.grid()), group(number));
          times.emplace_back(count_, std::nan(""));
        }
        for (const std::string& from : state_datasets(state)) {
          const std::string name = group(number) + fs::path(from).filename().string();
          if (!file_.has(name)) {
            DatasetShape shape = state.file().shape(from);
            shape.insert(shape.begin(), count_);
            file_.create_stack(name, shape, 1, is_all_single_ && state.file().is_single(from));
            dimensions[number].describe(name, {"/member"});
          }
          file_.copy_piece(name, {i}, state.file().path(), state.file().locate(from));
        }
        times[number][i] = state.time();
      });
    }
    for (std::size_t number = 0; number < grids.size(); ++number) {
      if (file_.has(group(number) + "time")) continue;  // a scalar has that name
      file_.write(group(number) + "time", times[number]);
      file_.attach_scales(group(number) + "time", {"/member"});
    }
  }

  static std::vector<std::string> state_datasets(const FrameFile& state) {
    std::vector<std::string> names;
    for (const std::string& name : state.field_names()) {
      if (name != "velocity") names.push_back("/fields/" + name);
    }
    for (int c = 0; c < state.grid().dimensions(); ++c) names.push_back(std::string("/state/") + component_names[c]);
    return names;
  }

  Hdf5File file_;
  const Stack& stack_;
  const Members& members_;
  std::size_t count_;
  std::size_t frames_ = 0;
  bool is_all_single_ =
      std::ranges::none_of(members_.keys(), [](const std::string& key) { return key.starts_with("solver"); });
};

/// The first frame that the dataset holds a copy of, and its member's folder no longer does.
std::optional<fs::path> sole_copy(const fs::path& dataset) {
  std::optional<fs::path> lost;
  unless_damaged([&] {
    const FrameFile stored(dataset);
    const Hdf5File& file = stored.file();
    if (!file.has_attribute("/", "dataset") || file.text_attribute("/", "dataset") != "copy") return;
    const std::vector<double> numbers = file.read("/member");
    const std::vector<double> times = file.read("/time");
    const std::size_t frames = times.size() / numbers.size();
    for (std::size_t i = 0; i < times.size() && !lost; ++i) {
      const fs::path frame = dataset.parent_path() / Members::name(static_cast<std::size_t>(numbers[i / frames])) /
                             fmt::format("fields/{:06}.h5", i % frames);
      if (!std::isnan(times[i]) && !fs::exists(frame)) lost = frame;
    }
  });
  return lost;
}

void remove_from(const fs::path& directory, std::size_t number) {
  while (fs::remove(dataset_path(directory, number))) ++number;
}

}  // namespace

void remove_datasets(const fs::path& directory) { remove_from(directory, 0); }

std::string write_datasets(const Members& members, std::map<std::size_t, MemberFrames> known, bool links) {
  const fs::path& directory = members.directory();
  for (std::size_t number = 0; fs::exists(dataset_path(directory, number)); ++number) {
    if (const std::optional<fs::path> lost = sole_copy(dataset_path(directory, number)))
      return fmt::format("warning: {} was left as it is, since it holds the only copy of {}; move it to get a new one",
                         dataset_path(directory, number).string(), lost->string());
  }
  const std::vector<Stack> stacks = sort_into_stacks(members, known);
  for (std::size_t number = 0; number < stacks.size(); ++number) {
    write_atomically(dataset_path(directory, number), false,
                     [&](const fs::path& temporary) { StackWriter(temporary, stacks[number], members).write(links); });
  }
  remove_from(directory, stacks.size());
  return "";
}

}  // namespace millrace
