// One case on one device: the host's side of the recorded programs.
#pragma once

#include "solver/flow/recording.hpp"
#include "solver/grid/snapshot.hpp"
#include "solver/runtime/player.hpp"

namespace millrace {

/// Upper bounds on an adaptive dt that hold for a whole run.
struct StepLimits {
  double diffusion;
  double boundary_speed;  ///< the Courant number per unit time that the boundaries prescribe
};

StepLimits step_limits(const Case& setup);

/// The largest Courant number at which the scheme is stable.
constexpr double stable_courant = 1.7320508075688772;

class Simulation {
 public:
  /// Records the case. On a dry device, only the recording and the memory figures may be used.
  Simulation(const Case& setup, Device& device, LaunchMode mode);

  /// Sets the initial state. Throws InputError if it is not finite.
  void start();
  void restore(const Snapshot& snapshot);

  /// Takes at least one step, and at most the steps up to `leg`. The status must be `running`.
  /// Returns the history rows that fell due.
  std::vector<HistoryRow> advance(Leg leg);

  /// The row of the present state.
  HistoryRow measure();

  Snapshot allocate_snapshot() const;
  void capture(Snapshot& snapshot);

  const ClockState& clock() const { return clock_.state; }
  Status status() const { return clock_.status; }
  const Recording& recording() const { return recording_; }
  const Player& loop_player() const { return *loop_; }
  /// Entry d is the case's axis that the recording calls d.
  Int3 axis_order() const { return order_; }
  std::size_t snapshot_bytes() const { return field_bytes() * (dimensions_ + 1); }

 private:
  void play(const Program& program);
  void upload_clock() { device_.copy(recording_.clock, &clock_, sizeof clock_); }
  void settle_clock();
  std::size_t field_bytes() const { return recording_.layout.size * element_bytes_; }
  Offset origin_bytes() const { return recording_.layout.origin * static_cast<Offset>(element_bytes_); }

  Device& device_;
  int dimensions_;
  std::size_t element_bytes_;
  Int3 order_;
  Recording recording_;
  std::unique_ptr<Player> loop_;
  Clock clock_{};
};

/// What the case makes of a stored state: `running` if it has steps left to take.
Status status_of(const Case& setup, const ClockState& state);

}  // namespace millrace
