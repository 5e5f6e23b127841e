// The folder that a run writes to. docs/output.md lists its files.
#pragma once

#include <chrono>

#include "solver/io/snapshot_file.hpp"

namespace millrace {

using Notice = std::function<void(const std::string&)>;

class RunFolder {
 public:
  /// Creates the folder and locks it against other runs.
  explicit RunFolder(const Case& setup);
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  const fs::path& path() const { return setup_.output.directory; }
  fs::path final_path() const { return path() / "final.h5"; }
  fs::path summary_path() const { return path() / "summary.json"; }
  fs::path history_path() const { return path() / "history.csv"; }
  fs::path index_path() const { return path() / "fields.xdmf"; }

  /// The readable checkpoint with the most steps. Damaged ones are named to `notice`; if all are, that is an error.
  std::optional<Checkpoint> latest_checkpoint(const Notice& notice) const;

  /// Removes what an earlier run wrote, and nothing else.
  void start_afresh();
  /// Removes what was written after the checkpoint.
  void rewind_to(const Checkpoint& checkpoint);

  void add_surfaces(const Solid& solid) const;
  void add_rows(const std::vector<History>& rows) const;
  void add_frame(const Snapshot& snapshot);
  void add_checkpoint(const Snapshot& snapshot);
  void write_final(const Snapshot& snapshot);
  void write_diverged(const Snapshot& snapshot) const;

  /// Brings fields.xdmf up to date. Unless forced, it does so only as often as takes a small share of the time.
  void update_index(bool force);

 private:
  void begin_writing() const;
  void remove_surfaces() const;
  void index_frame(double time);
  void secure_history();

  const Case& setup_;
  int lock_ = -1;
  std::vector<double> frame_times_;
  std::string index_elements_;
  bool index_stale_ = false;
  std::chrono::steady_clock::time_point next_index_update_;
};

}  // namespace millrace
