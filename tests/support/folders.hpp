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
};

/// It lies beside the tests.
fs::path program_path();

/// Has cavity.yaml in it.
class Shell {
 public:
  Shell() { write_text(*this / "cavity.yaml", cavity_yaml); }

  fs::path operator/(const std::string& name) const { return scratch_.path() / name; }
  Outcome operator()(const std::string& arguments, const std::string& launcher = "") const;

 private:
  ScratchFolder scratch_;
};

}  // namespace millrace::test
