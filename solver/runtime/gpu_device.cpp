#include <fmt/format.h>

#include "solver/runtime/cuda_check.hpp"
#include "solver/runtime/device.hpp"
#include "solver/runtime/gpu_launch.hpp"
#include "solver/runtime/graph_download.hpp"

namespace millrace {
namespace {

Memory allocate_pageable(std::size_t bytes) {
  const auto block = std::make_shared<std::vector<std::byte>>(bytes);
  return {block, block->data()};
}

class GpuDevice : public Device {
 public:
  explicit GpuDevice(DeviceTraits traits) : Device(std::move(traits)) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  ~GpuDevice() override {
    kept = {};
    clear();
    cudaStreamDestroy(stream_);
  }

  std::size_t available_bytes() const override {
    std::size_t available = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&available, &total), "counting its memory");
    return available;
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
    wait();
  }

  void copy_runs(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t pitch,
                 std::size_t count) override {
    if (count == 1) return copy(to, from, bytes);
    check(cudaMemcpy2DAsync(to, pitch, from, pitch, bytes, count, cudaMemcpyDefault, stream_), "copying");
    wait();
  }

  /// WSL and some containers let a process pin little. Copies are then slower, and nothing else.
  Memory allocate_staging(std::size_t bytes) override {
    const Memory pinned = allocate_mapped(bytes);
    return pinned ? pinned : allocate_pageable(bytes);
  }

  Memory allocate_mapped(std::size_t bytes) override {
    void* block = nullptr;
    if (cudaMallocHost(&block, bytes) != cudaSuccess) {
      cudaGetLastError();
      return {};
    }
    return {static_cast<std::byte*>(block), [](std::byte* address) { cudaFreeHost(address); }};
  }

  void wait() const override { check(cudaStreamSynchronize(stream_), "running"); }

  std::unique_ptr<Download> make_download(void* to, const void* from, std::size_t bytes) override {
    return make_graph_download(stream_, to, from, bytes);
  }

  void wait_for_all() const override { check(cudaDeviceSynchronize(), "running"); }
  void make_current() const override { check(cudaSetDevice(traits().index), "starting"); }

  void* stream() const override { return stream_; }

  void zero(void* address, std::size_t bytes) override {
    check(cudaMemsetAsync(address, 0, bytes, stream_), "clearing memory");
  }

  Memory allocate_zeroed(std::size_t bytes) override {
    if (bytes == 0) return {};
    void* block = nullptr;
    check(cudaMalloc(&block, bytes),
          fmt::format("allocating {} bytes ({} with those before)", bytes, allocated_bytes()));
    Memory memory(static_cast<std::byte*>(block), [](std::byte* address) { cudaFree(address); });
    check(cudaMemsetAsync(block, 0, bytes, stream_), "clearing memory");
    return memory;
  }

 private:
  cudaStream_t stream_ = nullptr;
};

/// Freeing memory in the usual way waits for the whole card, so this takes it from the stream's pool and pins none.
class SharedGpuDevice final : public GpuDevice {
 public:
  explicit SharedGpuDevice(DeviceTraits traits) : GpuDevice(std::move(traits)) {
    check(cudaEventCreateWithFlags(&done_, cudaEventBlockingSync | cudaEventDisableTiming), "creating an event");
  }
  ~SharedGpuDevice() override { cudaEventDestroy(done_); }

  /// A copy to pageable memory would spin until the steps before it are done.
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (cudaStreamQuery(own_stream()) == cudaErrorNotReady) {
      check(cudaEventRecord(done_, own_stream()), "running");
      check(cudaEventSynchronize(done_), "running");
    }
    GpuDevice::copy(to, from, bytes);
  }

  Memory allocate_mapped(std::size_t /*bytes*/) override { return {}; }

  /// The other runs keep the card busy meanwhile, and all its queues are taken.
  std::unique_ptr<Download> make_download(void* to, const void* from, std::size_t bytes) override {
    return Device::make_download(to, from, bytes);  // NOLINT(bugprone-parent-virtual-call)
  }

  Memory allocate_zeroed(std::size_t bytes) override {
    void* block = nullptr;
    check(cudaMallocAsync(&block, bytes, own_stream()), fmt::format("allocating {} bytes", bytes));
    Memory memory(static_cast<std::byte*>(block),
                  [stream = own_stream()](std::byte* address) { cudaFreeAsync(address, stream); });
    check(cudaMemsetAsync(block, 0, bytes, own_stream()), "clearing memory");
    return memory;
  }

 private:
  cudaStream_t own_stream() const { return static_cast<cudaStream_t>(stream()); }

  cudaEvent_t done_ = nullptr;
};

}  // namespace

int count_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::unique_ptr<Device> open_gpu(int index, bool is_shared) {
  constexpr int first_driver_with_conditional_nodes = 12040;
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) throw MachineError("no NVIDIA driver is installed");
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw MachineError(cudaGetErrorString(status));
  }
  if (index >= count) throw MachineError(fmt::format("there is no GPU {}: this machine has {}", index, count));
  check(cudaSetDevice(index), "starting");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing itself");
  cudaFuncAttributes probe{};
  if (const cudaError_t status = cudaFuncGetAttributes(&probe, probe_kernel()); status != cudaSuccess) {
    throw MachineError(fmt::format("this build cannot run on the {} (sm_{}{}): {}", properties.name, properties.major,
                                   properties.minor, cudaGetErrorString(status)));
  }
  const auto attribute = [index](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "describing itself");
    return value;
  };
  const DeviceTraits traits{.name = properties.name,
                            .gpu = true,
                            .index = index,
                            .multiprocessors = properties.multiProcessorCount,
                            .shared_bytes = static_cast<int>(properties.sharedMemPerBlockOptin),
                            .architecture = probe.ptxVersion,
                            .capability = 10 * properties.major + properties.minor,
                            .double_slowdown = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
                            .conditional_nodes = driver >= first_driver_with_conditional_nodes,
                            .identity = std::to_array(properties.uuid.bytes)};
  if (is_shared && attribute(cudaDevAttrMemoryPoolsSupported) != 0) return std::make_unique<SharedGpuDevice>(traits);
  return std::make_unique<GpuDevice>(traits);
}

}  // namespace millrace
