#include "tests/support/folders.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <set>

#include "solver/io/frame.hpp"
#include "solver/io/snapshot_file.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

std::set<fs::path> results_in(const fs::path& folder) {
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const fs::path name = fs::relative(entry.path(), folder);
    if (entry.is_regular_file() && name != "case.yaml" && name != "summary.json" && *name.begin() != "checkpoints")
      files.insert(name);
  }
  return files;
}

bool has_same_fields(const FrameFile& a, const FrameFile& b) {
  bool same = a.grid() == b.grid() && a.field_names() == b.field_names() &&
              a.file().number_attribute("/", "time") == b.file().number_attribute("/", "time");
  for (const std::string& name : a.field_names()) same = same && a.field(name).values == b.field(name).values;
  return same && (!a.file().has("/state/u") || a.file().read("/state/u") == b.file().read("/state/u"));
}

}  // namespace

RunResult Folder::run(const std::string& yaml, const Settings& settings, RunOptions options) const {
  options.machine = test_machine();
  return run_case(parse_case(yaml, "test.yaml", {settings, scratch_.path()}), options);
}

std::vector<double> Folder::frame_times() const { return open_checkpoint(*this / "final.h5").times.frames; }

void check_same_run(const fs::path& a, const fs::path& b) {
  const std::set<fs::path> names = results_in(a);
  REQUIRE(names.contains("final.h5"));
  REQUIRE(names == results_in(b));
  for (const fs::path& name : names) {
    CAPTURE(name);
    const bool same = name.extension() == ".h5" && *name.begin() != "bodies"
                          ? has_same_fields(FrameFile(a / name), FrameFile(b / name))
                          : read_text(a / name) == read_text(b / name);
    CHECK(same);
  }
}

fs::path program_path() { return fs::read_symlink("/proc/self/exe").parent_path() / "millrace"; }

Outcome Shell::operator()(const std::string& arguments, const std::string& launcher) const {
  const std::string command = fmt::format("cd '{}' && {} '{}' {} >stdout 2>stderr", scratch_.path().string(), launcher,
                                          program_path().string(), arguments);
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_text(*this / "stdout"), read_text(*this / "stderr")};
}

}  // namespace millrace::test
