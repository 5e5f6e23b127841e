// The files that ship with the program: its cases, and the schema of a case.

#include <fmt/format.h>

#include <map>

#include "app/commands.hpp"
#include "app/shipped.hpp"
#include "solver/case/pattern.hpp"
#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

/// So that the case works wherever it is saved.
std::string with_whole_paths(const std::string& yaml, const fs::path& folder) {
  const std::string quotable = replaced(replaced(folder.string(), "'", "''"), "$", "$$");
  return replace_matches(yaml, R"(\b(sample|file|curve): ([\w/.]+))", "$1: '" + quotable + "/$2'");
}

}  // namespace

int example_command(const std::string& name) {
  const fs::path folder = shipped_folder();
  std::map<std::string, fs::path> cases;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == ".yaml") cases[file.stem().string()] = file;
  }
  if (name.empty()) {
    for (const auto& [stem, file] : cases) {
      const std::string description = load_case(file).description + " ";
      fmt::print("{:<18} {}\n", stem, description.substr(0, description.find(". ")));
    }
    return exit_code::success;
  }

  if (const fs::path mesh = folder / "meshes" / fs::path(name).filename(); fs::is_regular_file(mesh)) {
    fmt::print("{}", read_text(mesh));
    return exit_code::success;
  }
  const auto found = cases.find(lower_case(fs::path(name).stem().string()));
  if (found == cases.end()) {
    std::vector<std::string> names;
    names.reserve(cases.size());
    for (const auto& entry : cases) names.push_back(entry.first);
    throw InputError(fmt::format("there is no example '{}'; {}", name, suggest(name, names)));
  }
  fmt::print("name: {}\n{}", found->first, with_whole_paths(read_text(found->second), folder));
  return exit_code::success;
}

int schema_command() {
  fmt::print("{}", read_text(shipped_folder() / "case.schema.json"));
  return exit_code::success;
}

}  // namespace millrace
