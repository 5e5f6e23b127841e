#include <vector>

#include "solver/error.hpp"
#include "solver/runtime/link.hpp"

namespace millrace {
namespace {

class HostLink final : public Link {
 public:
  explicit HostLink(const Ranks& ranks) : ranks_(ranks) {}

  void start(std::span<const Message> sent, std::span<const Message> received, void* /*stream*/) override {
    ranks_.start(sent, received);
  }
  void finish() override { ranks_.finish(); }
  void gather(std::byte* all, std::size_t bytes, void* /*stream*/) override {
    const std::vector<std::byte> own(all + ranks_.rank * bytes, all + (ranks_.rank + 1) * bytes);
    ranks_.gather(own.data(), all, bytes);
  }
  void add_up(std::span<double> values, void* /*stream*/) override { ranks_.sum(values); }

 private:
  const Ranks& ranks_;
};

}  // namespace

std::unique_ptr<Link> open_host_link(const Ranks& ranks) { return std::make_unique<HostLink>(ranks); }

#if !MILLRACE_NCCL
std::unique_ptr<Link> open_nccl_link(const Ranks& /*ranks*/, bool /*shares_card*/) {
  throw MachineError("this build has no NCCL, which GPUs on several ranks need");
}
#endif

}  // namespace millrace
