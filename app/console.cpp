#include "app/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "app/signals.hpp"
#include "postprocess/plot/canvas.hpp"
#include "postprocess/plot/last_picture.hpp"
#include "postprocess/vtk_files.hpp"

namespace millrace {

RunOptions run_options(const CaseOptions& options) {
  return {.machine = options.machine,
          .overwrite = options.overwrite,
          .stop = &stop_requested(),
          .write_vtk = has_vtk() ? write_vtk_frame : FrameWriter()};
}

Console::Console(const Case& setup, const CaseOptions& options)
    : setup_(setup), options_(options), terminal_(isatty(STDERR_FILENO) != 0) {}

RunResult Console::run(const fs::path& case_file) {
  RunOptions options = run_options(options_);
  options.case_file = case_file;
  options.notice = [this](const std::string& text) { notice(text); };
  options.progress = [this](const ClockState& now) { progress(now); };
  if (can_draw())
    options.draw = [this](const fs::path& state, const BodyGeometry* solid) { draw_last_state(state, setup_, solid); };
  RunResult result = run_case(setup_, options);
  clear_bar();
  return result;
}

void Console::clear_bar() {
  if (bar_shown_) std::fputs("\r\x1b[K", stderr);
  bar_shown_ = false;
}

void Console::notice(const std::string& text) {
  if (!is_speaker(options_) || (options_.quiet && !text.starts_with("warning"))) return;
  clear_bar();
  say("{}\n", text);
}

double Console::fraction_done(const ClockState& now) const {
  const TimeSettings& time = setup_.time;
  const double by_steps =
      time.max_steps == no_step ? 0 : static_cast<double>(now.step) / static_cast<double>(time.max_steps);
  return std::clamp(std::max(now.time / time.end, by_steps), 0.0, 1.0);
}

void Console::progress(const ClockState& now) {
  constexpr int bar_width = 20;
  constexpr double bar_interval = 0.1;
  constexpr double longest_log_interval = 300;
  if (!first_) {
    note_steps_have_begun();
    first_ = now;
    stopwatch_ = {};
    next_report_ = terminal_ ? 0 : 1;
    return;
  }
  const double elapsed = stopwatch_.seconds();
  if (!is_speaker(options_) || options_.quiet || elapsed < next_report_) return;
  next_report_ = elapsed + (terminal_ ? bar_interval : std::clamp(elapsed / 2, 2.0, longest_log_interval));

  const double done = fraction_done(now);
  const double gained = done - fraction_done(*first_);
  std::string text = fmt::format("{:3.0f}%  t = {:.4g}  step {}", std::floor(100 * done), now.time, now.step);
  if (setup_.time.steady > 0) text += fmt::format("  change {:.1e}", now.rate_of_change);
  if (gained > 0 && elapsed > bar_interval) {
    text += fmt::format("  {}{} left", setup_.time.steady > 0 ? "at most " : "",
                        format_seconds(elapsed * (1 - done) / gained));
  }
  if (terminal_) {
    say("\r[{:{}}] {}\x1b[K", std::string(static_cast<std::size_t>(done * bar_width), '#'), bar_width, text);
    bar_shown_ = true;
  } else {
    say("{}\n", text);
  }
}

std::string format_seconds(double seconds) {
  if (seconds < 100) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 2 : 0);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace millrace
