#include <algorithm>
#include <utility>

#include "solver/runtime/cuda_check.hpp"
#include "solver/runtime/player.hpp"

namespace millrace {
namespace {

using Nodes = std::vector<cudaGraphNode_t>;

/// The nodes that the next captured one would follow.
Nodes captured_tail(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  const cudaGraphNode_t* nodes = nullptr;
  std::size_t count = 0;
#if CUDART_VERSION >= 13000
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, nullptr, &count), "recording");
#else
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &nodes, &count), "recording");
#endif
  return {nodes, nodes + count};
}

cudaGraphNode_t add_node(cudaGraph_t graph, const Nodes& after, cudaGraphNodeParams& parameters) {
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &parameters), "adding a conditional node");
#else
  check(cudaGraphAddNode(&node, graph, after.data(), after.size(), &parameters), "adding a conditional node");
#endif
  return node;
}

class GraphPlayer final : public Player {
 public:
  GraphPlayer(Program program, bool pdl)
      : program_(std::move(program)), stream_(static_cast<cudaStream_t>(program_.device().stream())), pdl_(pdl) {
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), "creating the graph");
    graph_.reset(graph);
    build(graph, program_.operations());
    Device::Kept& kept = program_.device().kept;
    if (kept.executable_graph.use_count() != 1 || !update(kept.executable_graph.get())) {
      cudaGraphExec_t executable = nullptr;
      check(cudaGraphInstantiate(&executable, graph, 0), "instantiating the graph");
      kept.executable_graph = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy);
      ++kept.instantiations;
    }
    executable_ = std::static_pointer_cast<CUgraphExec_st>(kept.executable_graph);
  }

  void play() override { check(cudaGraphLaunch(executable_.get(), stream_), "launching the graph"); }

  std::vector<void*> graphs() const override { return graphs_; }

 private:
  /// Points an earlier run's executable at this graph's buffers and sizes, if the two have the same shape.
  bool update(void* executable) {
    cudaGraphExecUpdateResultInfo result{};
    if (cudaGraphExecUpdate(static_cast<cudaGraphExec_t>(executable), graph_.get(), &result) == cudaSuccess)
      return true;
    cudaGetLastError();
    return false;
  }

  void build(cudaGraph_t graph, const std::vector<Operation>& sequence) {
    graphs_.push_back(graph);
    append(graph, {}, sequence);
  }

  /// Returns the nodes that end the sequence.
  Nodes append(cudaGraph_t graph, Nodes tail, const std::vector<Operation>& sequence) {
    Nodes sides;
    for (std::size_t next = 0; next < sequence.size();) {
      if (const Operation& operation = sequence[next]; !operation.is_work()) {
        if (operation.is_conditional()) {
          tail = {add_conditional(graph, tail, operation)};
        } else if (operation.kind == Operation::Kind::fork) {
          std::ranges::copy(append(graph, tail, operation.body), std::back_inserter(sides));
        } else {
          std::ranges::copy(std::exchange(sides, {}), std::back_inserter(tail));
        }
        ++next;
        continue;
      }
      check(cudaStreamBeginCaptureToGraph(stream_, graph, tail.data(), nullptr, tail.size(),
                                          cudaStreamCaptureModeThreadLocal),
            "starting to record");
      for (; next < sequence.size() && sequence[next].is_work(); ++next) {
        sequence[next].run({.stream = stream_, .overlap = pdl_ && may_overlap(sequence, next)});
      }
      tail = captured_tail(stream_);
      check(cudaStreamEndCapture(stream_, &graph), "ending the recording");
    }
    return tail;
  }

  cudaGraphNode_t add_conditional(cudaGraph_t graph, const Nodes& after, const Operation& operation) {
    cudaGraphConditionalHandle handle = 0;
    check(cudaGraphConditionalHandleCreate(&handle, graph, 0, cudaGraphCondAssignDefault), "creating a condition");
    const Condition condition{.handle = handle, .in_graph = 1, .value = 0};
    program_.device().copy(operation.condition, &condition, sizeof condition);

    cudaGraphNodeParams parameters{};
    parameters.type = cudaGraphNodeTypeConditional;
    parameters.conditional.handle = handle;
    parameters.conditional.type =
        operation.kind == Operation::Kind::loop ? cudaGraphCondTypeWhile : cudaGraphCondTypeIf;
    parameters.conditional.size = 1;
    cudaGraphNode_t node = add_node(graph, after, parameters);
    build(parameters.conditional.phGraph_out[0], operation.body);
    return node;
  }

  // The device keeps the executable for its next run, which updates it before any launch.
  Program program_;
  cudaStream_t stream_;
  bool pdl_;
  std::vector<void*> graphs_;
  std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph_{nullptr, cudaGraphDestroy};
  std::shared_ptr<CUgraphExec_st> executable_;
};

}  // namespace

std::unique_ptr<Player> make_graph_player(Program program, bool pdl) {
  return std::make_unique<GraphPlayer>(std::move(program), pdl);
}

}  // namespace millrace
