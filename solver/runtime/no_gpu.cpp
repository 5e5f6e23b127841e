// The GPU's entry points in a build without CUDA.
#include "solver/error.hpp"
#include "solver/runtime/gpu_launch.hpp"
#include "solver/runtime/player.hpp"
#include "solver/runtime/sort.hpp"

namespace millrace {
namespace {

constexpr const char* no_cuda = "this build has no CUDA support";

}  // namespace

int count_gpus() { return 0; }

std::unique_ptr<Device> open_gpu(int /*index*/, bool /*is_shared*/) { throw MachineError(no_cuda); }

void record_kernel(Program& /*program*/, std::string_view /*name*/, const void* /*kernel*/,
                   const LaunchShape& /*shape*/, std::span<const std::byte> /*head*/,
                   std::span<const std::byte> /*tail*/) {
  throw MachineError(no_cuda);
}

void sort_by_key(Program& /*program*/, const KeyedValues& /*from*/, const KeyedValues& /*to*/, int /*count*/,
                 int /*bits*/) {
  throw MachineError(no_cuda);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the program
std::unique_ptr<Player> make_graph_player(Program /*program*/, bool /*pdl*/) { throw MachineError(no_cuda); }

// NOLINTNEXTLINE(performance-unnecessary-value-param)
std::unique_ptr<Player> make_piece_player(Program /*program*/, bool /*pdl*/) { throw MachineError(no_cuda); }

}  // namespace millrace
