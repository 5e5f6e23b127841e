// The GPU's entry points in a build without CUDA.
#include "solver/error.hpp"
#include "solver/runtime/player.hpp"

namespace millrace {
namespace {

constexpr const char* no_cuda = "this build has no CUDA support";

}  // namespace

int count_gpus() { return 0; }

std::unique_ptr<Device> open_gpu(int /*index*/, bool /*is_shared*/) { throw MachineError(no_cuda); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the program
std::unique_ptr<Player> make_graph_player(Program /*program*/, bool /*pdl*/) { throw MachineError(no_cuda); }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::unique_ptr<Player> make_piece_player(Program /*program*/, bool /*pdl*/) { throw MachineError(no_cuda); }

}  // namespace millrace
