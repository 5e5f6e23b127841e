#include "solver/step/time_loop.hpp"

#include <numeric>

#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

const char* const goes_on = "not finished, steady, diverged or paused";
const char* const row_is_due = "a history row is due";

struct TimeLoop {
  Program& loop;
  const Step& step;
  const Observer& observer;
  Clock* clock;
  const OutputSettings& output;
  bool unrolls = true;

  Condition* condition() const { return loop.device().allocate<Condition>(1); }

  void settle(Program& program) const {
    step.settle(program);
    if (step.spares_velocity()) observer.fill_ghosts(program);
  }

  void enter_again(Program& program) const {
    if (observer.finds_pressure()) step.enter(program);
  }

  void record_pass(Program& pass, const EndOfStep& last) const {
    const std::int64_t period = std::gcd(output.history_every, output.averages ? output.averages->every_steps : 0);
    for (int i = 1; unrolls && i < step.steps_per_pass(period); ++i)
      step.record(pass, EndOfStep{clock, nullptr, nullptr, true});
    step.record(pass, last);
  }

  /// The steps wait for each history row, and for each sample of the averages.
  void record_in_turn() const {
    Condition* stepping = condition();
    Condition* row_due = condition();
    step.enter(loop);
    once(loop, "begin", BeginLaunch{clock, stepping});
    loop.repeat_while(goes_on, stepping, [&](Program& pass) {
      record_pass(pass, {clock, stepping, row_due, true});
      pass.run_if(row_is_due, row_due, [&](Program& history) {
        history.set_stage("history");
        settle(history);
        observer.measure(history);
        if (!output.probes.empty()) enter_again(history);
      });
      observer.sample(
          pass,
          [&](Program& sample) {
            if (step.is_fused()) settle(sample);
          },
          [&](Program& sample) { enter_again(sample); });
    });
    settle(loop);
  }

  /// A row is measured beside the next pass's steps. On a small grid it would cost a tenth of them.
  void record_forked() const {
    constexpr int rows_per_pass = 2;  // a turn of the loop costs as much as a third of a step
    Condition* stepping = condition();
    Condition* last_row_due = condition();
    auto* row_clock = loop.device().allocate<Clock>(1);
    const auto measure_aside = [&](Program& history) {
      history.set_stage("history");
      observer.measure_flow(history, row_clock);
    };
    step.enter(loop);
    once(loop, "begin", BeginLaunch{clock, stepping});
    loop.repeat_while(goes_on, stepping, [&](Program& pass) {
      for (int row = 0; row < rows_per_pass; ++row) {
        Condition* row_due = condition();
        once(pass, "hand a due row over", HandOverRow{clock, row_clock, row_due});
        pass.fork([&](Program& side) { side.run_if(row_is_due, row_due, measure_aside); });
        record_pass(pass, {clock, stepping, nullptr, true});
        pass.join();
        step.settle(pass);
        observer.measure_terms(pass);  // cheaper than a branch; a row that is not due is overwritten
      }
    });
    observer.fill_ghosts(loop);
    once(loop, "hand a due row over", HandOverRow{clock, row_clock, last_row_due});
    loop.run_if(row_is_due, last_row_due, [&](Program& history) { observer.measure_flow(history, row_clock); });
  }
};

}  // namespace

void advance_clock(Program& program, const EndOfStep& end) { once(program, "advance clock", end); }

void record_time_loop(Program& loop, const Step& step, const Observer& observer, Clock* clock,
                      const OutputSettings& output) {
  const TimeLoop time_loop{loop, step, observer, clock, output};
  step.spares_velocity() && output.probes.empty() && output.monitors.empty() && !output.averages
      ? time_loop.record_forked()
      : time_loop.record_in_turn();
}

void record_short_loop(Program& loop, const Step& step, const Observer& observer, Clock* clock,
                       const OutputSettings& output) {
  TimeLoop{loop, step, observer, clock, output, false}.record_in_turn();
}

void record_lone_step(Program& program, const Step& step, const Observer& observer, HistoryColumns history,
                      Clock* clock, const OutputSettings& output, const StepMail& mail, bool has_row) {
  const TimeLoop parts{program, step, observer, clock, output};
  once(program, "begin", OpenMail{mail, clock});
  step.record(program, {clock, nullptr, nullptr, true});
  parts.settle(program);
  if (has_row) observer.measure(program);
  if (has_row && !output.probes.empty()) parts.enter_again(program);
  if (!has_row) history.width = 0;
  for_each(program, "answer", list_of(history.width + SendMail::clock_words), SendMail{mail, history});
}

}  // namespace millrace
