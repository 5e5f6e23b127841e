// One case on one device: the host's side of the recorded programs.
#pragma once

#include "solver/runtime/player.hpp"
#include "solver/state/snapshot.hpp"
#include "solver/step/recording.hpp"
#include "solver/step/step_limits.hpp"

namespace millrace {

/// How much of the state a snapshot gets.
struct Capture {
  std::vector<Slice> slices;  ///< unless empty, only the layers that these read
  bool with_averages = false;
};

class Simulation {
 public:
  /// Records the case. On a dry device, only the recording and the memory figures may be used.
  Simulation(Plan plan, Device& device, LaunchMode mode);

  /// Sets the initial state. Throws InputError if it is not finite. A case that starts from a file needs its velocity
  /// and scalars in `stored`.
  void start(const Snapshot* stored = nullptr);
  void restore(const Snapshot& snapshot);

  /// Takes at least one step, and at most the steps up to `launch`. The status must be `running`.
  /// Returns the history rows that fell due.
  std::vector<History> advance(LaunchLimits launch);

  /// The row of the present state.
  History measure();

  Snapshot allocate_snapshot() const;
  void capture(Snapshot& snapshot, const Capture& what = {.slices = {}, .with_averages = true});

  const ClockState& clock() const { return clock_.state; }
  const Plan& plan() const { return plan_; }
  /// The present values of an entry of the state, as a checkpoint would hold them.
  std::vector<double> numbers(const std::string& name) const;
  Status status() const { return clock_.status; }
  const Recording& recording() const { return recording_; }
  const Player& loop_player() const { return *loop_; }
  std::size_t snapshot_bytes() const {
    return field_bytes() * (recording_.state.fields.size() + (stores_pressure() ? 0 : 1));
  }
  std::size_t average_bytes() const { return recording_.average_count * sizeof(double); }

 private:
  void play(const Program& program);
  void upload_clock();
  void plan_step();
  std::ptrdiff_t present_stretch() const;
  void settle_clock();
  bool stores_pressure() const;
  void upload_fields(const Snapshot& snapshot);
  void require_passable_bulk_axes();
  void download_layers(const HostField& to, const std::byte* from, const Slice& slice);
  std::size_t field_bytes() const { return recording_.layout.size * element_bytes_; }
  Offset origin_bytes() const { return recording_.layout.origin * static_cast<Offset>(element_bytes_); }

  Device& device_;
  Plan plan_;
  int dimensions_;
  std::size_t element_bytes_;
  Recording recording_;
  std::unique_ptr<Player> loop_;
  std::vector<Stretch> timetable_;
  const Stretch* device_timetable_ = nullptr;
  Clock clock_{};
};

}  // namespace millrace
