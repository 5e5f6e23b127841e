#include "tests/support/folders.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <set>
#include <thread>
#include <utility>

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

fs::path source_path(const std::string& relative) {
  const char* root = std::getenv("MILLRACE_SOURCE");
  return fs::path(root != nullptr ? root : MILLRACE_SOURCE) / relative;
}

std::string device_option() { return on_gpu() ? " --device gpu" : " --device cpu"; }

Process::Process(const fs::path& folder, const std::string& command) {
  std::string script = fmt::format("exec >'{0}/out' 2>'{0}/err' </dev/null; cd '{1}' && {2}", logs_.path().string(),
                                   folder.string(), command);
  std::string shell = "bash";
  std::string option = "-c";
  const std::array<char*, 4> arguments{shell.data(), option.data(), script.data(), nullptr};
  REQUIRE(posix_spawnp(&id_, "bash", nullptr, nullptr, arguments.data(), environ) == 0);
}

Process::~Process() {
  if (id_ < 0) return;
  for (const int child : children()) kill(child, SIGKILL);
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const { kill(id_, number); }

std::vector<int> Process::children() const {
  std::vector<int> found;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    std::string status;
    std::getline(std::ifstream(entry.path() / "status"), status, '\0');
    if (status.find(fmt::format("\nPPid:\t{}\n", id_)) != std::string::npos)
      found.push_back(std::atoi(entry.path().filename().c_str()));
  }
  std::ranges::sort(found);
  return found;
}

double Process::status_bytes(const std::string& key) const {
  const std::string status = read_text(fmt::format("/proc/{}/status", id_));
  return 1024 * std::stod(status.substr(status.find(key + ":") + key.size() + 1));
}

void Process::wait_until(const std::function<bool()>& condition) const {
  for (const Stopwatch waited; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    if (waited.seconds() > 60) FAIL("waited in vain for: " + read_text(logs_.path() / "err"));
  }
}

void Process::wait_until_it_says(const std::string& text) const {
  const fs::path log = logs_.path() / "err";
  wait_until([&] { return fs::exists(log) && read_text(log).find(text) != std::string::npos; });
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  wait4(std::exchange(id_, -1), &status, 0, &usage);
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  };
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(logs_.path() / "out"),
          read_text(logs_.path() / "err"), seconds(usage.ru_utime) + seconds(usage.ru_stime)};
}

std::string launcher_command(int count, const std::string& before) {
  const char* launcher = std::getenv("MILLRACE_MPIRUN");
  constexpr const char* open_mpi =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
      "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 "
      "OMPI_MCA_btl=self,vader ";
  return fmt::format("export {} && {} exec '{}' -n {} ", open_mpi, before, launcher != nullptr ? launcher : "mpirun",
                     count);
}

Process Shell::start_ranks(int count, const std::string& arguments, const std::string& before) const {
  return {scratch_.path(),
          fmt::format("{}'{}' {}", launcher_command(count, before), program_path().string(), arguments)};
}

Process Shell::start(const std::string& arguments, const std::string& before) const {
  return {scratch_.path(), fmt::format("{} exec '{}' {}", before, program_path().string(), arguments)};
}

}  // namespace millrace::test
