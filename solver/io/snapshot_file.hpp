// Frames and checkpoints, to and from HDF5.
#pragma once

#include "solver/case/case.hpp"
#include "solver/grid/snapshot.hpp"
#include "solver/io/files.hpp"

namespace millrace {

void write_frame(const fs::path& path, const Case& setup, const Snapshot& snapshot, const FrameSettings& content);

/// What a checkpoint's /fields hold, at the run's own precision.
FrameSettings checkpoint_content(const Case& setup);

/// `frame_times` are those of the frames written so far.
void write_checkpoint(const fs::path& path, const Case& setup, const Snapshot& snapshot,
                      const std::vector<double>& frame_times);

struct Checkpoint {
  fs::path path;
  std::string case_yaml;
  ClockState clock{};
  std::vector<double> frame_times;
  double solid_digest = 0;
};

/// Reads all but the velocity. Throws InputError if the file is no whole checkpoint.
Checkpoint open_checkpoint(const fs::path& path);

/// Fills the snapshot's clock, velocity and scalars, and with bodies its pressure and their record, but no ghosts.
void read_state(const Checkpoint& checkpoint, const Grid& grid, Snapshot& snapshot);

}  // namespace millrace
