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
  bool with_pressure = true;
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

  /// From now on, a launch of one step, or of a few, takes a program of its own.
  void expect_short_launches();

  const InputCourses& inputs() const { return recording_.inputs; }
  /// A steady flow then has steps to take again. Throws InputError if the input cannot take the value.
  void set_input(int index, double value);

  /// Between these two, others may read and write the fields in the device's memory. If they only read, no bit changes.
  /// The second throws InputError if they have left the velocity or the force not finite.
  void lend_fields();
  void take_fields_back(bool have_changed = false);
  void upload_fields(const Snapshot& snapshot);
  /// After those, projects the velocity, and finds the pressure and the step anew.
  void restart();

  /// Lets the model record another program.
  void record(const std::function<void(const Steering&)>& ask);
  void play(const Program& program);
  Device& device() const { return device_; }

  /// E in each shell, for one of the case's spectra.
  std::vector<double> spectrum(std::size_t index);

  /// The row of the present state.
  History measure();

  Snapshot allocate_snapshot() const;
  void capture(Snapshot& snapshot, const Capture& what = {.slices = {}, .with_averages = true});

  const ClockState& clock() const { return clock_.state; }
  const Plan& plan() const { return plan_; }
  /// The present values of an entry of the state, as a checkpoint would hold them.
  std::vector<double> numbers(const std::string& name) const;
  Status status() const { return clock_.status; }
  /// For a fault that only the host has seen.
  void declare_diverged() { clock_.status = Status::diverged; }
  const Recording& recording() const { return recording_; }
  const Player& loop_player() const { return *loop_; }
  std::size_t snapshot_bytes() const {
    return field_bytes() * (recording_.state.fields.size() + (stores_pressure() ? 0 : 1));
  }
  std::size_t frame_bytes() const { return recording_.device_frame ? recording_.device_frame->bytes : 0; }
  std::size_t average_bytes() const { return recording_.average_count * sizeof(double); }

 private:
  /// Recorded on its first use.
  Player& steering(std::unique_ptr<Player>& player, const std::function<void(Program&)>& fill,
                   LaunchMode mode = {false, false});
  std::vector<History> take_lone_step();
  std::array<double, 2> measure_rates();
  void take_start(const char* fault);
  void follow_inputs();
  void upload_clock();
  void plan_step();
  std::ptrdiff_t present_stretch() const;
  void settle_clock();
  bool stores_pressure() const;
  void require_passable_bulk_axes();
  void download_layers(const HostField& to, const std::byte* from, const Slice& slice);
  std::size_t field_bytes() const { return recording_.layout.size * element_bytes_; }
  Offset origin_bytes() const { return recording_.layout.origin * static_cast<Offset>(element_bytes_); }

  Device& device_;
  Plan plan_;
  int dimensions_;
  std::size_t element_bytes_;
  Recording recording_;
  LaunchMode mode_{};
  std::unique_ptr<Player> loop_, short_loop_, revisit_, restart_, rates_;
  std::array<std::unique_ptr<Player>, 2> lone_steps_;  ///< without a history row, and with one
  bool expects_short_launches_ = false;
  bool follows_steps_ = false;  ///< nothing else has run since, so a fused step's own state still holds
  Memory mail_;
  MaxNorm* device_rates_ = nullptr;
  std::array<double, 2> lent_rates_{};
  std::vector<Stretch> timetable_;
  const Stretch* device_timetable_ = nullptr;
  Clock clock_{};
};

}  // namespace millrace
