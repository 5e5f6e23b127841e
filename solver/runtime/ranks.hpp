// The processes that share a run, as their hosts see each other.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace millrace {

/// One rank's part of `total` things. The parts differ by one at most.
struct Share {
  Share(int total, int rank, int ranks)
      : first(rank * (total / ranks) + std::min(rank, total % ranks)),
        count(total / ranks + (rank < total % ranks ? 1 : 0)) {}

  int first;
  int count;
};

struct Message {
  int peer;
  std::byte* data;
  std::size_t bytes;
};

/// This class itself is a single rank. All ranks must make the same calls, on the main thread, but for start(),
/// finish() and fail().
class Ranks {
 public:
  virtual ~Ranks() = default;

  int rank = 0;
  int count = 1;
  int local_rank = 0;  ///< on this machine
  int local_count = 1;
  int cores = 1;  ///< on several ranks: this one's share of those that it is bound to

  bool is_first() const { return rank == 0; }

  /// Each rank's `bytes`, in the ranks' order.
  virtual void gather(const void* own, void* all, std::size_t bytes) const;
  virtual void sum(std::span<double> /*values*/) const {}
  virtual void maximise(std::span<double> /*values*/) const {}
  /// From the first rank.
  virtual void broadcast(std::string& /*text*/) const {}

  /// Messages between two ranks match in their order. They have arrived once finish() returns.
  virtual void start(std::span<const Message> /*sent*/, std::span<const Message> /*received*/) const {}
  virtual void finish() const {}

  /// After an error on this rank. If all ranks fail, the first calls `report` and all return. If not, one of those that
  /// have failed calls it, and ends the job with that exit code.
  virtual void fail(int /*code*/, const std::function<void()>& report) const { report(); }

  double total(double value) const {
    sum({&value, 1});
    return value;
  }
  double largest(double value) const {
    maximise({&value, 1});
    return value;
  }
  bool any(bool holds) const { return largest(holds ? 1 : 0) > 0; }

  /// The lists of all ranks, end to end in their order.
  template <class Item>
  std::vector<Item> join(std::vector<Item> own) const {
    if (count == 1) return own;
    std::vector<Item> all;
    join_bytes(std::as_writable_bytes(std::span(own)), [&](std::size_t bytes) {
      all.resize(bytes / sizeof(Item));
      return std::as_writable_bytes(std::span(all)).data();
    });
    return all;
  }

 private:
  void join_bytes(std::span<std::byte> own, const std::function<std::byte*(std::size_t)>& allocate) const;
};

/// What the launcher says, without starting MPI: 1 without one, and 0 if it tells only MPI, as with PMIx.
int launched_ranks();

/// Starts MPI if a launcher may have started several ranks. Throws InputError if it has, and this build cannot.
std::unique_ptr<Ranks> join_ranks();

const Ranks& single_rank();

}  // namespace millrace
