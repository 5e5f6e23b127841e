#include <cub/device/device_radix_sort.cuh>

#include "solver/runtime/cuda_check.hpp"
#include "solver/runtime/sort.hpp"

namespace millrace {

void sort_by_key(Program& program, const KeyedValues& from, const KeyedValues& to, int count, int bits) {
  // A dry device cannot ask CUB. It needs a second copy, and some counts; with less it reports an error.
  const std::size_t room = std::size_t{12} * count + (1 << 20);
  auto* scratch = program.device().shared_scratch<std::byte>(room);
  program.add(Operation::Kind::library, "sort", [=](const Launch& launch) {
    std::size_t bytes = room;
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, from.keys, to.keys, from.values, to.values, count, 0, bits,
                                          static_cast<cudaStream_t>(launch.stream)),
          "sorting");
  });
}

}  // namespace millrace
