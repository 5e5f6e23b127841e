#include "solver/runtime/ranks.hpp"

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "solver/error.hpp"

namespace millrace {

void Ranks::gather(const void* own, void* all, std::size_t bytes) const { std::memcpy(all, own, bytes); }

void Ranks::join_bytes(std::span<std::byte> own, const std::function<std::byte*(std::size_t)>& allocate) const {
  const std::size_t bytes = own.size();
  std::vector<std::size_t> sizes(count);
  gather(&bytes, sizes.data(), sizeof bytes);
  std::byte* place = allocate(std::reduce(sizes.begin(), sizes.end()));
  std::vector<Message> sent;
  std::vector<Message> received;
  for (int peer = 0; peer < count; place += sizes[peer++]) {
    sent.push_back({peer, own.data(), bytes});
    received.push_back({peer, place, sizes[peer]});
  }
  start(sent, received);
  finish();
}

int launched_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::max(1, std::atoi(value));
  }
  return std::getenv("PMIX_RANK") != nullptr ? 0 : 1;
}

const Ranks& single_rank() {
  static const Ranks single;
  return single;
}

#if !MILLRACE_MPI
std::unique_ptr<Ranks> join_ranks() {
  const char* rank = std::getenv("PMIX_RANK");
  if (launched_ranks() > 1 || (rank != nullptr && std::atoi(rank) > 0))
    throw InputError("this build has no MPI, so it runs on one rank only; --no-mpi lets each task run on its own");
  return std::make_unique<Ranks>();
}
#endif

}  // namespace millrace
