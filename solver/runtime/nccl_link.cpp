#include <dlfcn.h>
#include <fmt/format.h>
#include <nccl.h>

#include <cstdlib>
#include <cstring>
#include <exception>

#include "solver/error.hpp"
#include "solver/runtime/link.hpp"

namespace millrace {
namespace {

/// The library is large, so only a run on several GPUs loads it.
class Nccl {
  static void* load() {
    for (const char* name : {"libnccl.so.2", MILLRACE_NCCL_LIBRARY}) {
      if (void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL)) return library;
    }
    throw MachineError("GPUs on several ranks need NCCL, and libnccl.so.2 was not found");
  }

  template <class Function>
  Function* find(const char* name) const {
    void* address = dlsym(library_, name);
    if (address == nullptr) throw MachineError(fmt::format("this NCCL has no {}", name));
    return reinterpret_cast<Function*>(address);
  }

  void* library_ = load();

 public:
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name
#define MILLRACE_NCCL_CALL(name) decltype(&nccl##name) name = find<decltype(nccl##name)>("nccl" #name)
  MILLRACE_NCCL_CALL(GetUniqueId);
  MILLRACE_NCCL_CALL(CommInitRank);
  MILLRACE_NCCL_CALL(CommDestroy);
  MILLRACE_NCCL_CALL(GetErrorString);
  MILLRACE_NCCL_CALL(GroupStart);
  MILLRACE_NCCL_CALL(GroupEnd);
  MILLRACE_NCCL_CALL(Send);
  MILLRACE_NCCL_CALL(Recv);
  MILLRACE_NCCL_CALL(AllGather);
  MILLRACE_NCCL_CALL(AllReduce);
#undef MILLRACE_NCCL_CALL
};

class NcclLink final : public Link {
 public:
  explicit NcclLink(const Ranks& ranks) : rank_(ranks.rank) {
    ncclUniqueId name{};
    if (ranks.is_first()) check(nccl_.GetUniqueId(&name));
    std::string bytes(name.internal, sizeof name.internal);
    ranks.broadcast(bytes);
    std::memcpy(name.internal, bytes.data(), bytes.size());
    check(nccl_.CommInitRank(&communicator_, ranks.count, name, ranks.rank));
  }
  /// After an error the others may never answer, and the job is about to end.
  ~NcclLink() override {
    if (std::uncaught_exceptions() == 0) nccl_.CommDestroy(communicator_);
  }

  void start(std::span<const Message> sent, std::span<const Message> received, void* stream) override {
    auto* const queue = static_cast<cudaStream_t>(stream);
    check(nccl_.GroupStart());
    for (const auto& [peer, data, bytes] : sent) check(nccl_.Send(data, bytes, ncclUint8, peer, communicator_, queue));
    for (const auto& [peer, data, bytes] : received)
      check(nccl_.Recv(data, bytes, ncclUint8, peer, communicator_, queue));
    check(nccl_.GroupEnd());
  }

  void gather(std::byte* all, std::size_t bytes, void* stream) override {
    check(
        nccl_.AllGather(all + rank_ * bytes, all, bytes, ncclUint8, communicator_, static_cast<cudaStream_t>(stream)));
  }

  void add_up(std::span<double> values, void* stream) override {
    check(nccl_.AllReduce(values.data(), values.data(), values.size(), ncclDouble, ncclSum, communicator_,
                          static_cast<cudaStream_t>(stream)));
  }

 private:
  void check(ncclResult_t result) const {
    if (result != ncclSuccess) throw MachineError(fmt::format("NCCL failed: {}", nccl_.GetErrorString(result)));
  }

  Nccl nccl_;
  int rank_;
  ncclComm_t communicator_ = nullptr;
};

}  // namespace

std::unique_ptr<Link> open_nccl_link(const Ranks& ranks, bool shares_card) {
  if (shares_card) {  // NCCL allows that only between machines, so each rank poses as one
    setenv("NCCL_HOSTID", fmt::format("millrace-rank-{}", ranks.rank).c_str(), 0);
    if (ranks.local_count == ranks.count) setenv("NCCL_SOCKET_IFNAME", "lo", 0);
  }
  return std::make_unique<NcclLink>(ranks);
}

}  // namespace millrace
