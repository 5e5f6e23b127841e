// Work described once, as a small tree of named operations, for a Player to run.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/condition.hpp"
#include "solver/runtime/device.hpp"

namespace millrace {

/// What a player tells an operation.
struct Launch {
  void* stream = nullptr;
  bool overlap = false;  ///< may start before the previous kernel has ended
};

struct Operation {
  enum class Kind : std::uint8_t { kernel, library, loop, branch, fork, join };

  Kind kind;
  std::string name;
  std::string stage;  ///< for profilers and drawings
  std::function<void(const Launch&)> run;
  Condition* condition = nullptr;
  std::vector<Operation> body;
  Device::Traffic traffic{};  ///< of one run of it

  bool is_work() const { return kind == Kind::kernel || kind == Kind::library; }
  bool is_conditional() const { return kind == Kind::loop || kind == Kind::branch; }
};

/// An operation's argument, as it is frozen.
template <class Argument>
std::span<const std::byte> bytes_of(const Argument& argument) {
  static_assert(std::is_trivially_copyable_v<Argument>);
  return std::as_bytes(std::span(&argument, 1));
}

/// Whether operation `index` may overlap the one before it. Only our own kernels know when to wait.
inline bool may_overlap(const std::vector<Operation>& sequence, std::size_t index) {
  return index > 0 && sequence[index].kind == Operation::Kind::kernel &&
         sequence[index - 1].kind == Operation::Kind::kernel;
}

/// Arguments are frozen when recorded, so whatever changes between runs must live in the device's memory.
class Program {
 public:
  explicit Program(Device& device) : device_(&device) {}

  Device& device() const { return *device_; }
  bool on_gpu() const { return device_->traits().gpu; }
  const std::vector<Operation>& operations() const { return operations_; }

  /// Names the operations that follow.
  void set_stage(std::string stage) { stage_ = std::move(stage); }

  void add(Operation::Kind kind, std::string name, std::function<void(const Launch&)> run);

  /// A kernel sets the condition before the loop, and again in its body. A condition decides one operation only.
  void repeat_while(std::string name, Condition* condition, const std::function<void(Program&)>& record_body) {
    nest(Operation::Kind::loop, std::move(name), condition, record_body);
  }

  void run_if(std::string name, Condition* condition, const std::function<void(Program&)>& record_body) {
    nest(Operation::Kind::branch, std::move(name), condition, record_body);
  }

  /// On a GPU, the for_each and reduce kernels that `record_work` records do nothing while that flag is set.
  void unless(const int* flag, const std::function<void()>& record_work) {
    const int* outer = std::exchange(skip_flag_, flag);
    record_work();
    skip_flag_ = outer;
  }
  const int* skip_flag() const { return skip_flag_; }

  /// The side may run beside the operations that follow, up to the next join().
  void fork(const std::function<void(Program&)>& record_side) {
    nest(Operation::Kind::fork, "fork", nullptr, record_side);
  }
  void join() { add(Operation::Kind::join, "join", {}); }

  // With other ranks, which must record the same operations in the same order:

  void exchange(std::string name, std::vector<Message> sent, std::vector<Message> received);
  /// `all` has `bytes` for each rank, and this rank's are filled in.
  void gather(std::string name, void* all, std::size_t bytes);
  /// Gives each rank the sums of all their `values`.
  void add_up(std::string name, double* values, std::size_t count);
  /// An exchange on a fork, and its join.
  void exchange_halos(std::vector<Message> sent, std::vector<Message> received);
  /// The halos that `record_work` asks for go in one exchange, at its end.
  void merge_halos(const std::function<void()>& record_work);
  /// If the last thing recorded is such an exchange, records work that needs no halos before its join, and says so.
  bool beside_halos(const std::function<void()>& record_work);

 private:
  void nest(Operation::Kind kind, std::string name, Condition* condition,
            const std::function<void(Program&)>& record_body);

  struct Exchange {
    std::vector<Message> sent, received;
  };

  Device* device_;
  std::string stage_;
  const int* skip_flag_ = nullptr;
  std::optional<Exchange> merged_;
  std::vector<Operation> operations_;
};

/// The program as Graphviz DOT.
std::string to_dot(const Program& program, bool pdl);

}  // namespace millrace
