// The three ways to run a Program: as a CUDA graph, on a CUDA stream, or on the CPU.
#pragma once

#include "solver/runtime/program.hpp"

namespace millrace {

struct LaunchMode {
  bool graph = true;
  bool pdl = true;  ///< within a graph

  bool operator==(const LaunchMode&) const = default;
};

struct LaunchChoice {
  LaunchMode mode;
  std::string note;  ///< why a GPU cannot do what was asked; else empty
};

/// The best mode that the device has, up to the one asked for.
LaunchChoice choose_launch(LaunchMode asked, const DeviceTraits& device);

class Player {
 public:
  virtual ~Player() = default;
  /// Starts the program. It is done when a later copy from the device returns.
  virtual void play() = 0;
  /// The cudaGraph_t that is replayed, followed by the bodies of its conditional nodes; none for other players.
  virtual std::vector<void*> graphs() const { return {}; }
};

/// Runs operations one by one and reads conditions on the host. It serves the CPU and the CUDA stream alike.
std::unique_ptr<Player> make_host_player(Program program);

/// Instantiates the program once, with WHILE and IF nodes for its loops and branches.
std::unique_ptr<Player> make_graph_player(Program program, bool pdl);

/// For several ranks: all that lies between two conditions is one graph, NCCL's calls included, and the host reads the
/// conditions. Across a network NCCL needs host nodes, which a conditional node's body cannot hold.
std::unique_ptr<Player> make_piece_player(Program program, bool pdl);

inline std::unique_ptr<Player> make_player(Program program, LaunchMode mode) {
  if (mode.graph && program.device().rank_count() > 1) return make_piece_player(std::move(program), mode.pdl);
  return mode.graph ? make_graph_player(std::move(program), mode.pdl) : make_host_player(std::move(program));
}

}  // namespace millrace
