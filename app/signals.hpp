// SIGINT, SIGTERM, SIGUSR1 and SIGHUP ask a run to stop.
#pragma once

#include <atomic>

namespace millrace {

/// Until note_steps_have_begun(), there is nothing to save: if a signal finds the program still setting up a moment
/// later, it exits there and then.
void catch_stop_signals();
void note_steps_have_begun();
const std::atomic<bool>& stop_requested();

}  // namespace millrace
