#include "solver/sweep/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/io/frame.hpp"
#include "solver/io/frame_series.hpp"

namespace millrace {
namespace {

fs::path dataset_path(const fs::path& directory, std::size_t number) {
  return directory / (number == 0 ? "dataset.h5" : fmt::format("dataset_{}.h5", number + 1));
}

struct StackedField {
  DatasetShape shape;
  bool single = true;
  std::vector<VirtualPiece> pieces;
};

/// The members that share a grid.
struct Stack {
  Grid grid;  ///< has no axes until a member has a frame
  std::vector<std::size_t> members;
  std::vector<std::vector<double>> times;
  std::map<std::string, StackedField> fields;

  void add(const FrameFile& frame, std::size_t number, const std::string& link) {
    times.back().resize(number + 1, std::nan(""));
    times.back()[number] = frame.time();
    for (const std::string& name : frame.field_names()) {
      StackedField& field = fields[name];
      field.shape = frame.file().shape("/fields/" + name);
      field.single &= frame.file().is_single("/fields/" + name);
      field.pieces.push_back({members.size() - 1, number, link});
    }
  }
};

/// As numbers if all are, and otherwise as text.
void write_parameter(Hdf5File& file, const std::string& key, const std::vector<std::string>& values) {
  const std::string name = "/parameters/" + replaced(key, "/", "_");
  std::vector<double> numbers;
  try {
    for (const std::string& value : values) numbers.push_back(parse_expression(value, {})());
  } catch (const InputError&) {
    return file.write(name, values);
  }
  file.write(name, numbers);
}

void write_stack(const fs::path& path, const Stack& stack, const Members& members) {
  const std::size_t count = stack.members.size();
  const std::size_t frames = std::ranges::max(stack.times, {}, &std::vector<double>::size).size();
  Hdf5File file(path, Hdf5File::Mode::create);
  write_header(file, stack.grid);
  file.write("/member", {count}, Hdf5File::Storage::integer,
             [&](std::size_t i, std::span<double> entry) { entry[0] = static_cast<double>(stack.members[i]); });
  file.write("/time", {count, frames}, false, [&](std::size_t i, std::span<double> row) {
    std::fill(std::ranges::copy(stack.times[i], row.begin()).out, row.end(), std::nan(""));
  });
  for (std::size_t k = 0; k < members.keys().size(); ++k) {
    std::vector<std::string> values;
    values.reserve(count);
    for (const std::size_t member : stack.members) values.push_back(members.values(member)[k]);
    write_parameter(file, members.keys()[k], values);
  }
  for (const auto& [name, field] : stack.fields) {
    DatasetShape shape = field.shape;
    shape.insert(shape.begin(), {count, frames});
    file.write_virtual("/fields/" + name, shape, field.single, field.pieces);
  }
  file.close();
}

}  // namespace

void remove_datasets(const fs::path& directory) {
  for (std::size_t number = 0; fs::remove(dataset_path(directory, number));) ++number;
}

void write_datasets(const Members& members) {
  std::vector<Stack> stacks(1);
  for (std::size_t member = 0; member < members.size(); ++member) {
    Stack* stack = nullptr;
    const auto join = [&](Stack& chosen) {
      stack = &chosen;
      stack->members.push_back(member);
      stack->times.emplace_back();
    };
    for (const auto& [number, path] : own_frames(members.directory() / Members::name(member) / "fields")) {
      try {
        const FrameFile frame(path);
        if (stack == nullptr) {
          const auto found = std::ranges::find_if(
              stacks, [&](const Stack& other) { return other.grid.axes.empty() || other.grid == frame.grid(); });
          join(found != stacks.end() ? *found : stacks.emplace_back());
          stack->grid = frame.grid();
        }
        if (stack->grid == frame.grid())
          stack->add(frame, number, Members::name(member) + "/fields/" + path.filename().string());
      } catch (const InputError&) {
        continue;  // a damaged frame is a missing one
      }
    }
    if (stack == nullptr) join(stacks.front());
  }

  remove_datasets(members.directory());
  for (std::size_t number = 0; number < stacks.size() && !stacks[number].grid.axes.empty(); ++number) {
    write_atomically(dataset_path(members.directory(), number), false,
                     [&](const fs::path& temporary) { write_stack(temporary, stacks[number], members); });
  }
}

}  // namespace millrace
