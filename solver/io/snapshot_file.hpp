// Frames and checkpoints, to and from HDF5.
#pragma once

#include <map>

#include "solver/io/frame_items.hpp"
#include "solver/io/shared_file.hpp"
#include "solver/state/snapshot.hpp"

namespace millrace {

/// It refers to its arguments.
FrameContent frame_content(const Case& setup, const Snapshot& snapshot, const FrameSettings& settings,
                           const View& view);

/// On the run's own grid, with x fastest and components side by side.
std::vector<double> field_values(const Problem& problem, const Snapshot& snapshot, const FrameItem& item);

/// What the ranks write of a frame on the run's own grid, or of a checkpoint. It refers to its arguments.
std::vector<GridArray> shared_arrays(const Case& setup, const Snapshot& snapshot, SharedKind kind);

/// Here and below, `begun` may be a file that holds those already.
void write_frame(const fs::path& path, const Case& setup, const Snapshot& snapshot, const FrameSettings& content,
                 const View& view, const fs::path& begun = {});

/// What a checkpoint's /fields hold, at the run's own precision.
FrameSettings checkpoint_content(const Case& setup);

/// The times of what has been written so far.
struct WrittenTimes {
  std::vector<double> frames;
  std::map<std::string, std::vector<double>> slices;
};

void write_checkpoint(const fs::path& path, const Case& setup, const Snapshot& snapshot, const WrittenTimes& times,
                      const std::vector<double>& input_checksums, const fs::path& begun = {});

struct Checkpoint {
  fs::path path;
  std::string case_yaml;
  ClockState clock{};
  WrittenTimes times;
  double solid_digest = 0;
  std::vector<double> input_checksums;  ///< of the flow_inputs() at the start; may be empty
  std::optional<Levels> levels;         ///< unless it holds the values themselves
};

std::optional<Levels> read_levels(const Hdf5File& file);

/// Reads all but the velocity. Throws InputError if the file is no whole checkpoint.
Checkpoint open_checkpoint(const fs::path& path, bool is_verified = false);

/// Fills a new snapshot's state, but no ghosts. Its averages stay empty unless the case can go on with the stored ones.
void read_state(const Checkpoint& checkpoint, const Case& setup, Snapshot& snapshot);

}  // namespace millrace
