#include "solver/runtime/ranks.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <thread>

#include "solver/error.hpp"

namespace millrace {

void Ranks::gather(const void* own, void* all, std::size_t bytes) const { std::memcpy(all, own, bytes); }

int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::max(1, std::atoi(value));
  }
  return 1;
}

int launcher_cores() {
  cpu_set_t cores{};
  if (sched_getaffinity(getppid(), sizeof cores, &cores) != 0)
    return static_cast<int>(std::thread::hardware_concurrency());
  return CPU_COUNT(&cores);
}

const Ranks& single_rank() {
  static const Ranks single;
  return single;
}

#if !MILLRACE_MPI
std::unique_ptr<Ranks> join_ranks() {
  if (launched_ranks() > 1) throw InputError("this build has no MPI, so it runs on one rank only");
  return std::make_unique<Ranks>();
}
#endif

}  // namespace millrace
