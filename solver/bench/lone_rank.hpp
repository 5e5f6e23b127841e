// Stands in for the other ranks of a run, so that one rank's kernels can be timed alone.
#pragma once

#include "solver/runtime/device.hpp"

namespace millrace {

/// Nothing is sent, and all that arrives is zeros. So the rank's cells are a box of their own, whose flow stays finite.
class LoneLink final : public Link {
 public:
  explicit LoneLink(Device& device) : device_(device) {}

  void start(std::span<const Message> /*sent*/, std::span<const Message> received, void* /*stream*/) override {
    for (auto next = received.begin(); next != received.end();) {
      Message run = *next;
      for (++next; next != received.end() && next->data == run.data + run.bytes; ++next) run.bytes += next->bytes;
      device_.zero(run.data, run.bytes);
    }
  }
  void gather(std::byte* /*all*/, std::size_t /*bytes*/, void* /*stream*/) override {}
  void add_up(std::span<double> /*values*/, void* /*stream*/) override {}

 private:
  Device& device_;
};

}  // namespace millrace
