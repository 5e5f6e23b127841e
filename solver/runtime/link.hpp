// How the devices of several ranks pass arrays to each other: MPI between CPUs, and NCCL between GPUs.
#pragma once

#include "solver/runtime/ranks.hpp"

namespace millrace {

/// On a GPU each call only joins the stream's work, so it can be captured.
class Link {
 public:
  virtual ~Link() = default;

  virtual void start(std::span<const Message> sent, std::span<const Message> received, void* stream) = 0;
  virtual void finish() {}
  /// `all` has `bytes` for each rank, and this rank's are filled in.
  virtual void gather(std::byte* all, std::size_t bytes, void* stream) = 0;
  virtual void add_up(std::span<double> values, void* stream) = 0;
};

std::unique_ptr<Link> open_host_link(const Ranks& ranks);
/// For the current GPU. Throws MachineError.
std::unique_ptr<Link> open_nccl_link(const Ranks& ranks, bool shares_card);

}  // namespace millrace
