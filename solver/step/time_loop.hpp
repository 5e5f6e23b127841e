// The loop that takes steps until a launch ends, with the history rows and the averages that fall due on the way.
#pragma once

#include "kernels/step/mail.hpp"
#include "solver/case/output.hpp"
#include "solver/step/step.hpp"

namespace millrace {

/// What the loop records besides the steps.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Fills a history row and counts it. Needs the velocity with its ghosts.
  virtual void measure(Program& program) const = 0;
  /// The same in two parts. The terms' columns need their state, which the steps change. The rest needs only the
  /// velocity, even without its ghosts, and is counted on a copy of the clock.
  virtual void measure_terms(Program& program) const = 0;
  virtual void measure_flow(Program& program, Clock* copy) const = 0;
  virtual void fill_ghosts(Program& program) const = 0;
  /// Whether probes and averages solve for the pressure, which overwrites a fused step's own state.
  virtual bool finds_pressure() const = 0;
  /// Records a branch for the averages' sample, if the case has averages: `before`, the sample, and `after`.
  virtual void sample(Program& program, const std::function<void(Program&)>& before,
                      const std::function<void(Program&)>& after) const = 0;
};

void record_time_loop(Program& loop, const Step& step, const Observer& observer, Clock* clock,
                      const OutputSettings& output);

/// The same with one step to a pass, so that a launch of a step or two pays for no idle ones.
void record_short_loop(Program& loop, const Step& step, const Observer& observer, Clock* clock,
                       const OutputSettings& output);

/// One step with no condition, for a case without averages, from the state that a loop has left.
void record_lone_step(Program& program, const Step& step, const Observer& observer, HistoryColumns history,
                      Clock* clock, const OutputSettings& output, const StepMail& mail, bool has_row);

}  // namespace millrace
