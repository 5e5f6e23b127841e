#include "solver/runtime/player.hpp"

#if MILLRACE_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

namespace millrace {
namespace {

/// Shows a profiler which stage the launches belong to.
class StageRange {
 public:
  StageRange() = default;
  StageRange(const StageRange&) = delete;
  StageRange& operator=(const StageRange&) = delete;
  ~StageRange() { enter({}); }

  void enter(std::string_view stage) {
    if (stage == current_) return;
#if MILLRACE_CUDA
    if (!current_.empty()) nvtxRangePop();
    if (!stage.empty()) nvtxRangePushA(std::string(stage).c_str());
#endif
    current_ = stage;
  }

 private:
  std::string_view current_;
};

class HostPlayer final : public Player {
 public:
  explicit HostPlayer(Program program) : program_(std::move(program)) {}

  void play() override { play(program_.operations()); }

 private:
  bool holds(const Operation& operation) { return program_.device().read(&operation.condition->value) != 0; }

  void play(const std::vector<Operation>& sequence) {
    StageRange range;
    for (const Operation& operation : sequence) {
      range.enter(operation.stage);
      if (operation.kind == Operation::Kind::loop) {
        while (holds(operation)) play(operation.body);
      } else if (operation.kind == Operation::Kind::branch) {
        if (holds(operation)) play(operation.body);
      } else if (operation.run) {
        operation.run({.stream = program_.device().stream()});
        program_.device().traffic += operation.traffic;
      } else {
        play(operation.body);
      }
    }
  }

  Program program_;
};

}  // namespace

std::unique_ptr<Player> make_host_player(Program program) { return std::make_unique<HostPlayer>(std::move(program)); }

LaunchChoice choose_launch(LaunchMode asked, const DeviceTraits& device) {
  constexpr LaunchMode stream{.graph = false, .pdl = false};
  if (!device.gpu || !asked.graph) return {stream, ""};
  if (!device.conditional_nodes) {
    return {stream, "this driver has no conditional graph nodes (CUDA 12.4 or later has): launching on a stream"};
  }
  if (asked.pdl && !device.has_pdl()) {
    return {{.graph = true, .pdl = false},
            "programmatic dependent launch needs a card and a build for sm_90 or later: using the graph without it"};
  }
  return {asked, ""};
}

}  // namespace millrace
