#include "solver/runtime/gpu_launch.hpp"

#include <algorithm>
#include <mutex>

#include "kernels/generic_ranges.hpp"
#include "solver/runtime/cuda_check.hpp"

namespace millrace {
namespace {

dim3 to_dim3(Int3 extent) {
  return {static_cast<unsigned>(extent[0]), static_cast<unsigned>(extent[1]), static_cast<unsigned>(extent[2])};
}

void raise_limits(const void* kernel, const LaunchShape& shape, const std::string& name) {
  constexpr int portable_cluster = 8;
  static std::mutex limits;  // they belong to the kernel, which the runs of a sweep share
  const std::scoped_lock lock(limits);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "loading " + name);
  if (shape.shared_bytes > attributes.maxDynamicSharedSizeBytes) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes),
          "reserving shared memory for " + name);
  }
  if (shape.cluster > portable_cluster) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "allowing large clusters for " + name);
  }
}

}  // namespace

void record_kernel(Program& program, std::string_view name, const void* kernel, const LaunchShape& shape,
                   std::span<const std::byte> head, std::span<const std::byte> tail) {
  if (program.device().traits().real) raise_limits(kernel, shape, std::string(name));
  std::vector<std::byte> argument(head.size() + tail.size() + functor_alignment);  // with room for its padding
  std::ranges::copy(tail, std::ranges::copy(head, argument.begin()).out);
  auto run = [kernel, shape, argument, doing = "launching " + std::string(name)](const Launch& how) mutable {
    std::array<cudaLaunchAttribute, 2> attributes{};
    unsigned count = 0;
    if (how.overlap) {
      attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attributes[count++].val.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.cluster > 1) {
      attributes[count].id = cudaLaunchAttributeClusterDimension;
      attributes[count++].val.clusterDim = {static_cast<unsigned>(shape.cluster), 1, 1};
    }
    const cudaLaunchConfig_t config{to_dim3(shape.grid),
                                    to_dim3(shape.block),
                                    static_cast<std::size_t>(shape.shared_bytes),
                                    static_cast<cudaStream_t>(how.stream),
                                    attributes.data(),
                                    count};
    void* parameter = argument.data();
    check(cudaLaunchKernelExC(&config, kernel, &parameter), doing);
  };
  program.add(Operation::Kind::kernel, std::string(name), std::move(run));
}

}  // namespace millrace
