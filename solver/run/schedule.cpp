#include "solver/run/schedule.hpp"

#include <algorithm>

#include "solver/io/derived.hpp"

namespace millrace {
namespace {

std::int64_t next_multiple(std::int64_t step, std::int64_t every) {
  return every == no_step ? no_step : (step / every + 1) * every;
}

bool passes(const Cadence& cadence, const ClockState& before, const ClockState& now) {
  return now.time >= cadence.after(before.time) - cadence.tolerance();
}

double array_bytes(const Case& setup, Precision precision) {
  return static_cast<double>(setup.problem.grid.cell_count()) * (precision == Precision::single_precision ? 4 : 8);
}

double solid_bytes(const Case& setup) {
  return setup.problem.bodies.empty() ? 0 : array_bytes(setup, Precision::single_precision);
}

}  // namespace

double Cadence::after(double time) const {
  double next = start;
  if (time + tolerance() >= start) {
    if (every == 0) return never;
    const double passed = std::floor((time + tolerance() - start) / every);
    next = start + (passed + 1) * every;
    if (next <= time + tolerance()) next = start + (passed + 2) * every;
  }
  return std::abs(next - end) <= tolerance() ? end : next;
}

Schedule::Schedule(const Case& setup)
    : max_steps_(setup.time.max_steps), checkpoint_steps_(setup.output.checkpoints.every_steps) {
  constexpr double default_intervals = 20;
  constexpr double default_bytes = 2e9;
  const double end = setup.time.end;
  if (const double every = setup.output.checkpoints.every; every != never) checkpoints_ = {every, every, end};

  const FrameSettings& frames = setup.output.frames;
  writes_frames_ = !frames.is_empty();
  if (frames.every > 0) {
    frames_ = {frames.start, frames.every, end};
    land_on_frames_ = true;
    return;
  }
  if (!writes_frames_) return;
  const double intervals = std::min(default_intervals, std::floor(default_bytes / frame_bytes(setup)) - 1);
  frame_at_end_ = intervals >= 0 && frames.start <= end;
  if (intervals < 1 || frames.start >= end) return;
  frames_ = {frames.start, end == never ? 0 : (end - frames.start) / intervals, end};
  if (end == never && max_steps_ != no_step) {
    frame_steps_ = std::max<std::int64_t>(1, divide_up(max_steps_, static_cast<std::int64_t>(intervals)));
  }
}

Leg Schedule::next_leg(const ClockState& now) const {
  const double frame = frames_.after(now.time);
  const double checkpoint = checkpoints_.after(now.time) - checkpoints_.tolerance();
  return {.landing = land_on_frames_ ? frame : never,
          .pause_time = land_on_frames_ ? checkpoint : std::min(checkpoint, frame - frames_.tolerance()),
          .pause_step = std::min(next_multiple(now.step, frame_steps_), next_multiple(now.step, checkpoint_steps_))};
}

bool Schedule::frame_at_start() const { return writes_frames_ && frames_.start <= frames_.tolerance(); }

bool Schedule::frame_due(const ClockState& before, const ClockState& now) const {
  if (!writes_frames_) return false;
  return passes(frames_, before, now) || (now.step % frame_steps_ == 0 && now.time >= frames_.start);
}

bool Schedule::checkpoint_due(const ClockState& before, const ClockState& now) const {
  return passes(checkpoints_, before, now) || now.step % checkpoint_steps_ == 0;
}

std::optional<double> Schedule::frame_count() const {
  if (!writes_frames_) return 0;
  if (frame_steps_ != no_step) return static_cast<double>(divide_up(max_steps_, frame_steps_) + 1);
  if (frames_.every == 0) return (frames_.start == never ? 0 : 1) + (frame_at_end_ ? 1 : 0);
  if (frames_.end == never) return std::nullopt;
  return std::max(0.0, std::floor((frames_.end + frames_.tolerance() - frames_.start) / frames_.every) + 1);
}

double frame_bytes(const Case& setup) {
  auto arrays = static_cast<int>(setup.output.frames.scalars.size());
  const double solid = setup.output.frames.is_empty() ? 0 : solid_bytes(setup);
  for (const Quantity quantity : setup.output.frames.write) {
    arrays += component_count(quantity, setup.problem.grid.dimensions());
  }
  return arrays * array_bytes(setup, setup.output.frames.precision) + solid;
}

double checkpoint_bytes(const Case& setup) {
  const int state = setup.problem.grid.dimensions() + (setup.problem.bodies.empty() ? 0 : 1) +
                    2 * static_cast<int>(setup.problem.scalars.size());
  return (4 + state) * array_bytes(setup, setup.precision) + solid_bytes(setup);
}

}  // namespace millrace
