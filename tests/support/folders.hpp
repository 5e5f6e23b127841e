// Scratch folders in which tests run whole cases, in this process or through the real program.
#pragma once

#include "solver/io/files.hpp"
#include "tests/support/cases.hpp"

namespace millrace::test {

class Folder {
 public:
  fs::path operator/(const std::string& name) const { return scratch_.path() / name; }

  RunResult run(const std::string& yaml, const Settings& settings, RunOptions options = {}) const;
  std::vector<double> frame_times() const;
  std::ptrdiff_t count(const std::string& name) const {
    return std::distance(fs::directory_iterator(*this / name), {});
  }

 private:
  ScratchFolder scratch_;
};

/// The same files, with the same text or the same bits in every dataset, but for the case, the summary and the
/// checkpoints.
void check_same_run(const fs::path& a, const fs::path& b);
inline void check_same_run(const Folder& a, const Folder& b) { check_same_run(a / "", b / ""); }

struct Outcome {
  int code;
  std::string out;
  std::string err;

  double cpu_seconds;
};

/// A command that runs in the background. A signal that ends it makes its exit code negative.
class Process {
 public:
  Process(const fs::path& folder, const std::string& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void signal(int number) const;
  /// The processes that it has started.
  std::vector<int> children() const;
  /// From /proc, such as "VmRSS".
  double status_bytes(const std::string& key) const;
  /// Fails the test if that takes a minute.
  void wait_until(const std::function<bool()>& condition) const;
  void wait_until_it_says(const std::string& text) const;
  Outcome wait();

 private:
  ScratchFolder logs_;
  int id_ = -1;
};

/// The one that MILLRACE_TEST_DEVICE names, as an option of the program.
std::string device_option();

/// It lies beside the tests.
fs::path program_path();

/// Under the project's root, or under MILLRACE_SOURCE if that is set.
fs::path source_path(const std::string& relative);

/// Shell text that a program's name follows.
std::string launcher_command(int count, const std::string& before = "");

/// Has cavity.yaml in it.
class Shell {
 public:
  Shell() { write_text(*this / "cavity.yaml", cavity_yaml); }

  fs::path operator/(const std::string& name) const { return scratch_.path() / name; }
  /// `before` is shell text that ends in `&&`, or sets variables.
  Process start(const std::string& arguments, const std::string& before = "") const;
  /// Under the launcher that MILLRACE_MPIRUN names.
  Process start_ranks(int count, const std::string& arguments, const std::string& before = "") const;
  Outcome operator()(const std::string& arguments, const std::string& before = "") const {
    return start(arguments, before).wait();
  }

 private:
  ScratchFolder scratch_;
};

}  // namespace millrace::test
