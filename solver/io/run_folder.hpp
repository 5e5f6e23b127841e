// The folder that a run writes to. docs/output.md lists its files.
#pragma once

#include <chrono>

#include "solver/io/frame_series.hpp"
#include "solver/io/history_file.hpp"
#include "solver/io/inputs.hpp"
#include "solver/io/particle_series.hpp"
#include "solver/io/snapshot_file.hpp"

namespace millrace {

using Notice = std::function<void(const std::string&)>;

class RunFolder {
 public:
  /// Creates the folder and locks it against other runs.
  RunFolder(const Case& setup, FrameWriter write_vtk);

  const fs::path& path() const { return setup_.output.directory; }
  fs::path final_path() const { return path() / "final.h5"; }
  fs::path summary_path() const { return path() / "summary.json"; }
  const fs::path& history_path() const { return history_.path(); }

  HistoryReader history_reader() const { return std::bind_front(read_history, history_path()); }

  /// The readable checkpoint with the most steps. Damaged ones are named to `notice`; if all are, that is an error.
  std::optional<Checkpoint> latest_checkpoint(const Notice& notice) const;

  /// The text of the case that last ran here.
  std::optional<std::string> stored_case() const;
  /// Throws InputError if discard() would remove one of them.
  void require_not_held(const std::vector<Input>& inputs) const;

  /// Removes what an earlier run wrote, and nothing else.
  void discard();
  void start_afresh();
  /// Removes what was written after the checkpoint.
  void rewind_to(const Checkpoint& checkpoint);

  void add_surfaces(const BodyGeometry& solid) const;
  void add_rows(const std::vector<History>& rows) const { history_.add(rows); }
  void add_frame(const Snapshot& snapshot);
  void add_frame(const FrameContent& content);
  void add_slice(const Slice& slice, const Snapshot& snapshot);
  void add_spectrum(const std::string& name, double time, double shell_width, std::span<const double> energies) const;
  void add_particles(const std::string& name, const ClockState& clock, std::span<const double> numbers);
  /// These two also write the averages.
  void add_checkpoint(const Snapshot& snapshot);
  void write_final(const Snapshot& snapshot);
  void write_diverged(const Snapshot& snapshot) const;

  /// See FrameSeries.
  void update_indices(bool force);

 private:
  bool has_own_case() const;
  void begin_writing() const;
  void require_free_surfaces() const;
  void remove_averages() const;
  void remove_surfaces() const;
  std::vector<fs::path> slice_folders() const;
  void remove_slices() const;
  /// Removes the spectra and the particles from that time on.
  void rewind_series(double time);
  FrameSeries& slice_series(const std::string& name);
  void add_to(FrameSeries& series, const Snapshot& snapshot, const FrameSettings& settings, const View& view,
              const fs::path& begun = {}) const;
  void write_state(const fs::path& file, const Snapshot& snapshot, SharedKind kind);

  const Case& setup_;
  FrameWriter write_vtk_;
  FolderLock lock_;
  HistoryFile history_;
  FrameSeries frames_;
  std::map<std::string, ParticleSeries> clouds_;
  std::string frame_pattern_;  ///< the bytes of a small frame
  std::vector<double> input_checksums_;
  std::map<std::string, FrameSeries> slices_;  ///< also those that only an earlier part of the run had
};

}  // namespace millrace
