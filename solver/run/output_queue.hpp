// Hands rows and snapshots to the writer thread. The steps wait only for the copy to the host.
// On several ranks the first one writes, and all wait while it gathers a snapshot.
#pragma once

#include <algorithm>
#include <deque>

#include "solver/io/run_folder.hpp"
#include "solver/io/writer_thread.hpp"
#include "solver/run/gathering.hpp"
#include "solver/step/simulation.hpp"

namespace millrace {

class OutputQueue {
 public:
  /// Only the first rank has a folder.
  OutputQueue(Simulation& simulation, RunFolder* folder, const Grid& grid, const Ranks& ranks)
      : simulation_(simulation), folder_(folder), grid_(grid), ranks_(ranks) {}

  void add_rows(std::vector<History> rows) {
    if (folder_ == nullptr) return;
    writer_.submit([this, rows = std::move(rows)] {
      folder_->add_rows(rows);
      folder_->update_indices(false);
    });
  }

  /// Captures the present state, for `write` to use on the writer thread.
  void add_snapshot(const Capture& what, std::function<void(const Snapshot&)> write) {
    Slot& slot = free_slot();
    simulation_.capture(slot.snapshot, what);
    if (ranks_.count > 1) {
      writer_.wait_for_all();
      return read_gathered(ranks_, grid_, slot.snapshot, write);
    }
    slot.ticket = writer_.submit([this, &slot, write = std::move(write)] {
      write(slot.snapshot);
      folder_->update_indices(false);
    });
  }

  /// A buffer that no job is using.
  Snapshot& spare_snapshot() { return free_slot().snapshot; }

  void finish() {
    if (folder_ != nullptr) writer_.submit([this] { folder_->update_indices(true); });
    writer_.wait_for_all();
  }

  /// Small grids may run a few frames ahead of the disk; large ones keep one copy.
  std::size_t most_slots(std::size_t snapshot_bytes) const {
    const std::size_t budget = std::size_t{simulation_.recording().loop.on_gpu() ? 32U : 2U} << 20;
    return std::clamp<std::size_t>(budget / snapshot_bytes, 1, 8);
  }

 private:
  struct Slot {
    Snapshot snapshot;
    std::size_t ticket = 0;
  };

  std::size_t slot_bytes() const { return simulation_.snapshot_bytes() + simulation_.average_bytes(); }

  Slot& free_slot() {
    const auto oldest = std::ranges::min_element(slots_, {}, &Slot::ticket);
    const bool may_grow = slots_.size() < most_slots(slot_bytes());
    if (oldest == slots_.end() || (may_grow && !writer_.is_done(oldest->ticket))) {
      return slots_.emplace_back(Slot{simulation_.allocate_snapshot()});
    }
    writer_.wait_for(oldest->ticket);
    return *oldest;
  }

  Simulation& simulation_;
  RunFolder* folder_;
  const Grid& grid_;
  const Ranks& ranks_;
  std::deque<Slot> slots_;
  WriterThread writer_;  // last, so that it ends before the slots go
};

}  // namespace millrace
