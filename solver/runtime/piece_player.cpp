#include <algorithm>
#include <map>

#include "solver/runtime/cuda_check.hpp"
#include "solver/runtime/player.hpp"

namespace millrace {
namespace {

class PiecePlayer final : public Player {
 public:
  PiecePlayer(Program program, bool pdl)
      : program_(std::move(program)), stream_(static_cast<cudaStream_t>(program_.device().stream())), pdl_(pdl) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    event_.reset(event);
  }

  void play() override { play(program_.operations()); }

 private:
  using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

  struct Piece {
    std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph{nullptr, cudaGraphDestroy};
    std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> executable{nullptr, cudaGraphExecDestroy};
    Device::Traffic traffic;
  };

  bool holds(const Operation& operation) { return program_.device().read(&operation.condition->value) != 0; }

  void play(const std::vector<Operation>& sequence) {
    for (auto next = sequence.begin(); next != sequence.end();) {
      if (next->is_conditional()) {
        for (bool is_first = true; (is_first || next->kind == Operation::Kind::loop) && holds(*next); is_first = false)
          play(next->body);
        ++next;
        continue;
      }
      const auto end =
          std::find_if(next, sequence.end(), [](const Operation& operation) { return operation.is_conditional(); });
      Piece& piece = pieces_[&*next];
      if (!piece.executable) capture(piece, sequence, next - sequence.begin(), end - sequence.begin());
      check(cudaGraphLaunch(piece.executable.get(), stream_), "launching a graph");
      program_.device().traffic += piece.traffic;
      next = end;
    }
  }

  void capture(Piece& piece, const std::vector<Operation>& sequence, std::size_t first, std::size_t end) {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "starting to record");
    for (std::size_t i = first; i < end; ++i) record(piece, sequence, i, stream_);
    join();
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_, &graph), "ending the recording");
    piece.graph.reset(graph);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUseNodePriority), "instantiating a graph");
    piece.executable.reset(executable);
    ++program_.device().kept.instantiations;
  }

  void record(Piece& piece, const std::vector<Operation>& sequence, std::size_t index, cudaStream_t stream) {
    const Operation& operation = sequence[index];
    piece.traffic += operation.traffic;
    if (operation.is_work()) return operation.run({.stream = stream, .overlap = pdl_ && may_overlap(sequence, index)});
    if (operation.kind == Operation::Kind::join) return join();
    if (operation.is_conditional()) throw MachineError("a fork of a run on several ranks cannot hold a condition");

    if (open_sides_ == sides_.size()) {
      cudaStream_t side = nullptr;
      int lowest = 0;
      int highest = 0;
      check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "creating a stream");
      check(cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, highest), "creating a stream");
      sides_.emplace_back(side, cudaStreamDestroy);
    }
    cudaStream_t side = sides_[open_sides_++].get();
    order(stream, side);
    for (std::size_t i = 0; i < operation.body.size(); ++i) record(piece, operation.body, i, side);
  }

  void join() {
    while (open_sides_ > 0) order(sides_[--open_sides_].get(), stream_);
  }

  void order(cudaStream_t earlier, cudaStream_t later) {
    check(cudaEventRecord(event_.get(), earlier), "recording");
    check(cudaStreamWaitEvent(later, event_.get()), "recording");
  }

  Program program_;
  cudaStream_t stream_;
  bool pdl_;
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
  std::vector<Stream> sides_;
  std::size_t open_sides_ = 0;
  std::map<const Operation*, Piece> pieces_;  ///< by their first operation; each is captured when it is first reached
};

}  // namespace

std::unique_ptr<Player> make_piece_player(Program program, bool pdl) {
  return std::make_unique<PiecePlayer>(std::move(program), pdl);
}

}  // namespace millrace
