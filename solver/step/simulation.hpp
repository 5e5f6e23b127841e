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
  Simulation(const Case& setup, Device& device, LaunchMode mode)
      : Simulation(setup, build_geometry(setup, 0), device, mode) {}
  Simulation(const Case& setup, std::shared_ptr<const BodyGeometry> solid, Device& device, LaunchMode mode);

  /// Sets the initial state. Throws InputError if it is not finite. A case that starts from a file needs its velocity
  /// and scalars in `stored`.
  void start(const Snapshot* stored = nullptr);
  void restore(const Snapshot& snapshot);

  /// Takes at least one step, and at most the steps up to `leg`. The status must be `running`.
  /// Returns the history rows that fell due.
  std::vector<History> advance(LaunchLimits launch);

  /// The row of the present state.
  History measure();

  Snapshot allocate_snapshot() const;
  void capture(Snapshot& snapshot, const Capture& what = {.slices = {}, .with_averages = true});

  const ClockState& clock() const { return clock_.state; }
  const BodyGeometry* solid() const { return solid_.get(); }
  /// Of the present state; empty without bodies.
  const std::vector<double>& body_record() const { return body_record_; }
  Status status() const { return clock_.status; }
  const Recording& recording() const { return recording_; }
  const Player& loop_player() const { return *loop_; }
  /// Entry d is the case's axis that the recording calls d.
  Int3 axis_order() const { return order_; }
  std::size_t snapshot_bytes() const {
    return field_bytes() * (dimensions_ + 1 + recording_.scalars.size() + (recording_.holds_second_pressure ? 1 : 0));
  }
  std::size_t average_bytes() const { return recording_.average_count * sizeof(double); }

 private:
  void play(const Program& program);
  void upload_clock() { device_.copy(recording_.clock, &clock_, sizeof clock_); }
  void settle_clock();
  void download_state();
  void upload_fields(const Snapshot& snapshot);
  void require_passable_bulk_axes();
  void download_layers(const HostField& to, const std::byte* from, const Slice& slice);
  std::vector<History> download_rows(int count);
  std::size_t field_bytes() const { return recording_.layout.size * element_bytes_; }
  Offset origin_bytes() const { return recording_.layout.origin * static_cast<Offset>(element_bytes_); }

  Device& device_;
  std::shared_ptr<const BodyGeometry> solid_;
  Grid grid_;
  int dimensions_;
  std::size_t element_bytes_;
  std::optional<AverageSettings> averages_;
  Int3 order_;
  Recording recording_;
  std::unique_ptr<Player> loop_;
  Clock clock_{};
  std::vector<double> body_record_;
};

/// What the case makes of a stored state: `running` if it has steps left to take.
Status status_of(const Case& setup, const ClockState& state);

}  // namespace millrace
