// What a run shows on stderr, and the signals that stop it.
#pragma once

#include "app/commands.hpp"

namespace millrace {

/// A progress bar on a terminal; in a log, plain lines at growing intervals.
class Console {
 public:
  Console(const Case& setup, const CaseOptions& options);
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// Runs the case, showing its progress. SIGINT, SIGTERM and SIGUSR1 stop it with a checkpoint.
  RunResult run();

 private:
  void notice(const std::string& text);
  void progress(const ClockState& now);
  double fraction_done(const ClockState& now) const;
  void clear_bar();

  const Case& setup_;
  const CaseOptions& options_;
  bool terminal_;
  bool bar_shown_ = false;
  std::optional<ClockState> first_;
  Stopwatch stopwatch_;
  double next_report_ = 0;
};

std::string format_seconds(double seconds);
std::string format_bytes(double bytes);

}  // namespace millrace
