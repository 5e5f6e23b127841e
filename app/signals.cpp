#include "app/signals.hpp"

#include <unistd.h>

#include <csignal>
#include <ctime>
#include <string_view>

#include "app/commands.hpp"

namespace millrace {
namespace {

// A signal handler can reach nothing but these.
std::atomic<bool> is_requested{false};
std::atomic<bool> has_begun{false};
timer_t patience{};

void request_stop(int /*signal*/) {
  constexpr itimerspec under_a_second{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 800'000'000}};
  if (!is_requested.exchange(true) && !has_begun) timer_settime(patience, 0, &under_a_second, nullptr);
}

void abandon_set_up(int /*signal*/) {
  constexpr std::string_view message = "stopped before the first step; the same command starts again\n";
  if (has_begun) return;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(exit_code::stopped);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_stop_signals() {
  timer_create(CLOCK_MONOTONIC, nullptr, &patience);
  handle(SIGALRM, abandon_set_up);
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) handle(signal, request_stop);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) handle(SIGHUP, request_stop);  // nohup's choice stands
  std::signal(SIGPIPE, SIG_IGN);                                              // a run outlives whatever reads its log
}

void note_steps_have_begun() { has_begun = true; }

const std::atomic<bool>& stop_requested() { return is_requested; }

}  // namespace millrace
