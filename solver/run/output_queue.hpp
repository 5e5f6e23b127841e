// Hands rows and snapshots to the writer thread. The steps wait only for the copy to the host.
// On several ranks each writes its own part of the large files. For the others, all wait while the first gathers.
#pragma once

#include <deque>

#include "solver/io/run_folder.hpp"
#include "solver/io/writer_thread.hpp"
#include "solver/step/simulation.hpp"

namespace millrace {

using SnapshotReader = std::function<void(const Snapshot&)>;

struct SnapshotJob {
  /// First, on every rank's own part. The rest is dropped if it returns false.
  std::function<bool(const Snapshot&)> judge;
  std::vector<SharedKind> files;  ///< that `write` completes
  bool reads_all = true;          ///< `write` reads fields for other files than those
  SnapshotReader write;           ///< on the first rank; may be empty
};

class OutputQueue {
 public:
  /// Only the first rank has a folder, and only if the run writes files.
  OutputQueue(Simulation& simulation, RunFolder* folder, const Ranks& ranks);

  void add_rows(std::vector<History> rows);

  /// Captures the present state, for the job to use on the writer thread. All ranks must call this and the next.
  void add_snapshot(const Capture& what, SnapshotJob job);
  /// Completes the shared files, if all ranks have written their parts.
  void look_at_shared_files() { complete_shared_files(false); }

  /// Derives the frame on the device, which must be able to, and starts its copy to the host. The next job must call
  /// what this returns, which waits for the content.
  std::function<FrameContent()> start_frame();
  void add_job(std::function<void()> job);

  /// A buffer that no job is using.
  Snapshot& spare_snapshot() { return free_slot().snapshot; }

  void wait_for_all() { writer_.wait_for_all(); }
  /// The same on all ranks, with the shared files and the indices complete.
  void finish();
  /// After finish().
  void leave_folder() { folder_ = nullptr; }

 private:
  struct Slot {
    Snapshot snapshot;
    std::size_t ticket = 0;
  };

  Slot& free_slot();
  /// Returns false if a rank cannot see the folder, as with the scratch folder of another machine.
  bool write_own_parts(Slot& slot, const std::vector<SharedKind>& files);
  void complete_shared_files(bool waits);

  Simulation& simulation_;
  RunFolder* folder_;
  const Ranks& ranks_;
  std::deque<Slot> slots_;
  Slot* shared_slot_ = nullptr;  ///< whose files are still to be completed
  SnapshotReader complete_;
  Memory frame_copy_;
  std::unique_ptr<Download> download_;
  std::size_t last_ticket_ = 0;
  std::size_t frame_ticket_ = 0;
  WriterThread writer_;  // last, so that it ends before the slots go
};

}  // namespace millrace
