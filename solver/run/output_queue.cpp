#include "solver/run/output_queue.hpp"

#include <algorithm>

#include "solver/run/gathering.hpp"

namespace millrace {

OutputQueue::OutputQueue(Simulation& simulation, RunFolder* folder, const Ranks& ranks)
    : simulation_(simulation), folder_(folder), ranks_(ranks) {}

void OutputQueue::add_job(std::function<void()> job) {
  last_ticket_ = writer_.submit([this, job = std::move(job)] {
    job();
    if (folder_ != nullptr) folder_->update_indices(false);
  });
}

void OutputQueue::add_rows(std::vector<History> rows) {
  if (folder_ != nullptr) add_job([this, rows = std::move(rows)] { folder_->add_rows(rows); });
}

void OutputQueue::add_snapshot(const Capture& what, SnapshotJob job) {
  complete_shared_files(true);
  if (ranks_.count > 1) writer_.wait_for_all();
  Slot& slot = free_slot();
  simulation_.capture(slot.snapshot, what);
  if (ranks_.count == 1) {
    add_job([&slot, job = std::move(job)] {
      if ((!job.judge || job.judge(slot.snapshot)) && job.write) job.write(slot.snapshot);
    });
    slot.ticket = last_ticket_;
    return;
  }
  if ((job.judge && !job.judge(slot.snapshot)) || !job.write) return;
  if (write_own_parts(slot, job.files) && !job.reads_all) {
    shared_slot_ = &slot;
    complete_ = std::move(job.write);
    return;
  }
  writer_.wait_for_all();
  read_gathered(ranks_, simulation_.plan().problem().grid, slot.snapshot, job.write);
}

bool OutputQueue::write_own_parts(Slot& slot, const std::vector<SharedKind>& files) {
  const Case& setup = simulation_.plan().setup;
  std::string folder = setup.output.directory;
  ranks_.broadcast(folder);
  for (const SharedKind kind : files) {
    const fs::path path = shared_path(folder, kind);
    const bool is_state = kind != SharedKind::frame;
    const std::vector<GridArray> arrays = shared_arrays(setup, slot.snapshot, kind);
    std::vector<double> places(arrays.size());
    if (ranks_.is_first()) places = reserve_arrays(path, is_state, arrays, setup.problem.grid.dimensions());
    ranks_.sum(places);
    if (ranks_.any(!fs::exists(path))) {
      if (ranks_.is_first()) fs::remove(path);
      return false;
    }
    slot.ticket = writer_.submit([=, &slot] {
      write_own_entries(path, arrays, places, slot.snapshot.own);
      if (is_state) sync_to_disk(path);
    });
  }
  return true;
}

void OutputQueue::complete_shared_files(bool waits) {
  if (shared_slot_ == nullptr) return;
  Slot& slot = *shared_slot_;
  const bool is_written = waits || writer_.is_done(slot.ticket);
  if (is_written) writer_.wait_for(slot.ticket);  // which reports a failure
  if (ranks_.any(!is_written)) return;
  shared_slot_ = nullptr;
  if (!ranks_.is_first()) return;
  add_job([&slot, complete = std::move(complete_)] { complete(slot.snapshot); });
  slot.ticket = last_ticket_;
}

std::function<FrameContent()> OutputQueue::start_frame() {
  const DeviceFrame& frame = *simulation_.recording().device_frame;
  if (!download_) {
    frame_copy_ = simulation_.device().allocate_staging(frame.bytes);
    download_ = simulation_.device().make_download(frame_copy_.get(), frame.values, frame.bytes);
  }
  writer_.wait_for(std::exchange(frame_ticket_, last_ticket_ + 1));
  simulation_.play(simulation_.recording().frame);
  download_->start();
  return [this, &frame, clock = simulation_.clock()] {
    download_->wait();
    return FrameContent{frame.grid, clock.time, clock.step, simulation_.plan().setup.yaml,
                        frame.sources(frame_copy_.get())};
  };
}

void OutputQueue::finish() {
  complete_shared_files(true);
  if (folder_ != nullptr) add_job([this] { folder_->update_indices(true); });
  writer_.wait_for_all();
}

/// Small grids may run a few frames ahead of the disk; large ones keep one copy.
OutputQueue::Slot& OutputQueue::free_slot() {
  const std::size_t budget = std::size_t{simulation_.recording().loop.on_gpu() ? 32U : 2U} << 20;
  const std::size_t most =
      std::clamp<std::size_t>(budget / (simulation_.snapshot_bytes() + simulation_.average_bytes()), 1, 8);
  const auto oldest = std::ranges::min_element(slots_, {}, &Slot::ticket);
  if (oldest == slots_.end() || (slots_.size() < most && !writer_.is_done(oldest->ticket)))
    return slots_.emplace_back(Slot{simulation_.allocate_snapshot()});
  writer_.wait_for(oldest->ticket);
  return *oldest;
}

}  // namespace millrace
