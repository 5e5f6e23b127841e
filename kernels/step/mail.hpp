// How a launch of one step talks to the host: through memory that both can reach, which spares it two copies.
#pragma once

#include "kernels/diagnostics/history.hpp"

namespace millrace {

struct StepMail {
  Clock* clock;
  double* row;
};

struct OpenMail {
  StepMail mail;
  Clock* clock;

  MILLRACE_HD void operator()() const {
    Clock now = *mail.clock;
    BeginLaunch{&now, nullptr}();
    *clock = now;
  }
};

/// Over the row's columns, and then the clock's words.
struct SendMail {
  static constexpr int clock_words = sizeof(ClockProgress) / sizeof(std::uint64_t);

  StepMail mail;
  HistoryColumns history;

  MILLRACE_HD void operator()(Int3 number) const {
    const int word = number[0] - history.width;
    if (word < 0) {
      mail.row[number[0]] = history.rows[number[0]];
    } else {
      reinterpret_cast<std::uint64_t*>(mail.clock)[word] = reinterpret_cast<const std::uint64_t*>(history.clock)[word];
    }
  }
};

}  // namespace millrace
