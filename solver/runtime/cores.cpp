#include "solver/runtime/cores.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "solver/runtime/control_group.hpp"

namespace millrace {

cpu_set_t own_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

int share_of_cores(const cpu_set_t& own, std::span<const cpu_set_t> all, std::optional<double> quota) {
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    const auto has_it = [core](const cpu_set_t& cores) { return CPU_ISSET(core, &cores); };
    if (has_it(own)) share += 1 / static_cast<double>(std::ranges::count_if(all, has_it));
  }
  if (quota) share = std::min(share, *quota / static_cast<double>(all.size()));
  return std::max(1, static_cast<int>(share + 1e-6));
}

int offered_threads() {
  static const std::optional<double> quota = cpu_limit();
  if (!quota || std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return static_cast<int>(std::clamp<double>(std::floor(*quota), 1, omp_get_max_threads()));
}

}  // namespace millrace
