#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1
#include <fmt/format.h>
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <vector>

#include "solver/error.hpp"
#include "solver/runtime/control_group.hpp"
#include "solver/runtime/cores.hpp"
#include "solver/runtime/ranks.hpp"

namespace millrace {
namespace {

/// MPI's own errors end the job, as they do by default.
class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &count);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures_);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_size(machine, &local_count);
    std::vector<cpu_set_t> bindings(local_count);
    const cpu_set_t own = own_cores();
    MPI_Allgather(&own, sizeof own, MPI_BYTE, bindings.data(), sizeof own, MPI_BYTE, machine);
    cores = share_of_cores(own, bindings, cpu_limit());
    MPI_Comm_free(&machine);
  }
  ~MpiRanks() override { MPI_Finalize(); }

  void gather(const void* own, void* all, std::size_t bytes) const override {
    MPI_Allgather(own, static_cast<int>(bytes), MPI_BYTE, all, static_cast<int>(bytes), MPI_BYTE, MPI_COMM_WORLD);
  }
  void sum(std::span<double> values) const override { combine(values, MPI_SUM); }
  void maximise(std::span<double> values) const override { combine(values, MPI_MAX); }

  void broadcast(std::string& text) const override {
    auto size = static_cast<int>(text.size());
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    text.resize(size);
    MPI_Bcast(text.data(), size, MPI_BYTE, 0, MPI_COMM_WORLD);
  }

  void start(std::span<const Message> sent, std::span<const Message> received) const override {
    post(received, MPI_Irecv);
    post(sent, MPI_Isend);
  }

  void finish() const override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

  /// Later ranks wait longer for the others, so that the first to give up ends them before they speak.
  void fail(int code, const std::function<void()>& report) const override {
    const auto deadline =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(is_first() ? 500 : 1500 + 3000 * rank / count);
    MPI_Request all_failed = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &all_failed);
    int have_all = 0;
    while (have_all == 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      MPI_Test(&all_failed, &have_all, MPI_STATUS_IGNORE);
    }
    if (is_first() || have_all == 0) report();  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    if (have_all == 0) MPI_Abort(MPI_COMM_WORLD, code);
  }

 private:
  static void combine(std::span<double> values, MPI_Op operation) {
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation, MPI_COMM_WORLD);
  }

  template <class Call>
  void post(std::span<const Message> messages, Call call) const {
    constexpr std::size_t longest = std::size_t{1} << 30;  // MPI counts in ints
    for (const Message& message : messages) {
      for (std::size_t done = 0; done < message.bytes; done += longest) {
        call(message.data + done, static_cast<int>(std::min(longest, message.bytes - done)), MPI_BYTE, message.peer, 0,
             MPI_COMM_WORLD, &requests_.emplace_back());
      }
    }
  }

  MPI_Comm failures_ = MPI_COMM_NULL;
  mutable std::vector<MPI_Request> requests_;
};

/// That the launcher may use on this machine, however it has bound its ranks.
double launcher_cores() {
  cpu_set_t cores{};
  const double count = sched_getaffinity(getppid(), sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
  return std::min(count, cpu_limit().value_or(count));
}

}  // namespace

std::unique_ptr<Ranks> join_ranks() {
  if (launched_ranks() == 1) return std::make_unique<Ranks>();
  // Open MPI counts the machine's cores, not a container's, and ranks that spin on too few are far slower.
  if (const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
      local != nullptr && std::atoi(local) > launcher_cores())
    setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  auto ranks = std::make_unique<MpiRanks>();
  const char* told_rank = std::getenv("PMIX_RANK");
  if (ranks->count == 1 && (launched_ranks() > 1 || (told_rank != nullptr && std::atoi(told_rank) > 0))) {
    throw InputError(
        "several ranks were launched, but MPI sees one; use the launcher of this build's MPI, or srun --mpi=pmix. For "
        "tasks that run on their own, add --no-mpi");
  }
  return ranks;
}

}  // namespace millrace
