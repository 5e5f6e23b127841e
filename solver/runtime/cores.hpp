// How many threads a process should run.
#pragma once

#include <sched.h>

#include <optional>
#include <span>

namespace millrace {

/// That this process may run on.
cpu_set_t own_cores();

/// A process's fair share of its cores, beside `all` on the machine, itself included; and of their `quota` in cores.
int share_of_cores(const cpu_set_t& own, std::span<const cpu_set_t> all, std::optional<double> quota);

/// For a process on its own: what OMP_NUM_THREADS says, or else its cores within the control group's quota.
int offered_threads();

}  // namespace millrace
