// One case on one device: the host's side of the recorded programs.
#pragma once

#include "solver/flow/recording.hpp"
#include "solver/grid/snapshot.hpp"
#include "solver/runtime/player.hpp"

namespace millrace {

/// Upper bounds on an adaptive dt that hold for a whole run.
struct StepLimits {
  double diffusion;
  double boundary_speed;  ///< the Courant number per unit time from the faces, the bodies and the frame's rotation
  double acceleration;    ///< the fastest that the forces may raise that number
};

/// `solid` is null without bodies.
StepLimits step_limits(const Case& setup, const Solid* solid);

/// The largest Courant number at which the scheme is stable.
constexpr double stable_courant = 1.7320508075688772;

class Simulation {
 public:
  /// Records the case. On a dry device, only the recording and the memory figures may be used.
  Simulation(const Case& setup, Device& device, LaunchMode mode)
      : Simulation(setup, build_solid(setup, 0), device, mode) {}
  Simulation(const Case& setup, std::shared_ptr<const Solid> solid, Device& device, LaunchMode mode);

  /// Sets the initial state. Throws InputError if it is not finite.
  void start();
  void restore(const Snapshot& snapshot);

  /// Takes at least one step, and at most the steps up to `leg`. The status must be `running`.
  /// Returns the history rows that fell due.
  std::vector<History> advance(Leg leg);

  /// The row of the present state.
  History measure();

  Snapshot allocate_snapshot() const;
  void capture(Snapshot& snapshot);

  const ClockState& clock() const { return clock_.state; }
  const Solid* solid() const { return solid_.get(); }
  /// Of the present state; empty without bodies.
  const std::vector<double>& body_record() const { return body_record_; }
  Status status() const { return clock_.status; }
  const Recording& recording() const { return recording_; }
  const Player& loop_player() const { return *loop_; }
  /// Entry d is the case's axis that the recording calls d.
  Int3 axis_order() const { return order_; }
  std::size_t snapshot_bytes() const { return field_bytes() * (dimensions_ + 1 + recording_.scalars.size()); }

 private:
  void play(const Program& program);
  void upload_clock() { device_.copy(recording_.clock, &clock_, sizeof clock_); }
  void settle_clock();
  void download_state();
  std::vector<History> download_rows(int count);
  std::size_t field_bytes() const { return recording_.layout.size * element_bytes_; }
  Offset origin_bytes() const { return recording_.layout.origin * static_cast<Offset>(element_bytes_); }

  Device& device_;
  std::shared_ptr<const Solid> solid_;
  int dimensions_;
  std::size_t element_bytes_;
  Int3 order_;
  Recording recording_;
  std::unique_ptr<Player> loop_;
  Clock clock_{};
  std::vector<double> body_record_;
};

/// What the case makes of a stored state: `running` if it has steps left to take.
Status status_of(const Case& setup, const ClockState& state);

}  // namespace millrace
