// Where a run's memory lives and its kernels execute.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/runtime/link.hpp"

namespace millrace {

/// A block of memory that frees itself.
using Memory = std::shared_ptr<std::byte>;

struct DeviceTraits {
  std::string name;
  bool gpu = false;
  bool real = true;  ///< false: records and counts, but holds no memory and runs nothing
  int threads = 1;   ///< of a CPU
  int multiprocessors = 0;
  int shared_bytes = 0;     ///< the most that a block can have
  int architecture = 0;     ///< that the kernels in use were compiled for: 90 for sm_90
  int capability = 0;       ///< the card's own, which may be newer
  int double_slowdown = 0;  ///< of its arithmetic, beside single precision
  bool conditional_nodes = false;
  std::array<char, 16> identity{};  ///< of a card

  bool has_pdl() const { return architecture >= 90; }
};

/// The device of one run at a time. It owns the run's stream, and every array allocated from it.
class Device {
 public:
  explicit Device(DeviceTraits traits) : traits_(std::move(traits)) {}
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const DeviceTraits& traits() const { return traits_; }
  std::size_t allocated_bytes() const { return allocated_bytes_; }
  /// What could still be allocated.
  virtual std::size_t available_bytes() const = 0;

  /// Frees all arrays, to make room for another run.
  void clear() {
    arrays_.clear();
    scratch_.clear();
    allocated_bytes_ = 0;
  }

  /// Handles that cost time to make, and pass from one run to the next.
  struct Kept {
    std::shared_ptr<void> executable_graph;
    std::shared_ptr<void> cublas;
    int instantiations = 0;
  };
  Kept kept;

  /// Makes it one of several that share a run. A dry device needs no link.
  void join(const Ranks& ranks, std::unique_ptr<Link> link) {
    ranks_ = &ranks;
    link_ = std::move(link);
  }
  int rank() const { return ranks_->rank; }
  int rank_count() const { return ranks_->count; }
  /// To work with: a dry device is alone in that.
  const Ranks& ranks() const { return traits_.real ? *ranks_ : single_rank(); }
  Link* link() const { return link_.get(); }

  /// What the programs played so far have sent to other ranks.
  struct Traffic {
    std::size_t bytes = 0;
    std::size_t exchanges = 0;

    void operator+=(const Traffic& more) { *this = {bytes + more.bytes, exchanges + more.exchanges}; }
  };
  Traffic traffic;

  /// A zeroed array that lives as long as the device. `origin` elements precede the returned pointer.
  template <class T>
  T* allocate(std::size_t count, std::ptrdiff_t origin = 0) {
    allocated_bytes_ += count * sizeof(T);
    if (!traits_.real || count == 0) return nullptr;
    arrays_.push_back(allocate_zeroed(count * sizeof(T)));
    return reinterpret_cast<T*>(arrays_.back().get()) + origin;
  }

  template <class T>
  T* upload(const std::vector<T>& values, std::ptrdiff_t origin = 0) {
    T* array = allocate<T>(values.size(), origin);
    if (traits_.real && !values.empty())
      copy(static_cast<void*>(array - origin), static_cast<const void*>(values.data()), values.size() * sizeof(T));
    return array;
  }

  /// An array that the first caller allocates, for all who ask for that many bytes.
  template <class T>
  T* shared_scratch(std::size_t count) {
    const auto [entry, is_new] = scratch_.try_emplace(count * sizeof(T));
    if (is_new) entry->second = allocate<T>(count);
    return static_cast<T*>(entry->second);
  }

  /// Calls `make` for the `count` values, unless the device only counts them.
  template <class T, class Make>
  T* upload_made(std::size_t count, std::ptrdiff_t origin, const Make& make) {
    return traits_.real ? upload<T>(make(), origin) : allocate<T>(count);
  }

  template <class T>
  T read(const T* address) {
    T value;
    copy(&value, address, sizeof(T));
    return value;
  }

  /// Copies in any direction once earlier work is done, and waits for the copy.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// The same for `count` runs of `bytes` each, which start `pitch` apart on both sides.
  virtual void copy_runs(std::byte* to, const std::byte* from, std::size_t bytes, std::size_t pitch,
                         std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) copy(to + i * pitch, from + i * pitch, bytes);
  }

  /// Host memory that the device copies to at full speed.
  virtual Memory allocate_staging(std::size_t bytes) = 0;
  /// The CUDA stream, or null.
  virtual void* stream() const { return nullptr; }

 protected:
  virtual Memory allocate_zeroed(std::size_t bytes) = 0;

 private:
  DeviceTraits traits_;
  const Ranks* ranks_ = &single_rank();
  std::unique_ptr<Link> link_;
  std::vector<Memory> arrays_;
  std::map<std::size_t, void*> scratch_;
  std::size_t allocated_bytes_ = 0;
};

/// An element of an array in device memory. A dry device's arrays are null.
template <class T>
T* element_of(T* array, std::ptrdiff_t index) {
  return array == nullptr ? nullptr : array + index;
}

/// The address of a member of an object in device memory. A dry device's objects are null.
template <class Object, class Member, class Base>
Member* member_of(Object* object, Member Base::* member) {
  return object == nullptr ? nullptr : &(object->*member);
}

/// `threads` of 0 takes what OpenMP offers. A small grid gets fewer, since more would slow it down.
std::unique_ptr<Device> open_cpu(int threads, std::size_t cells);

/// Throws MachineError, saying why, if that GPU cannot run this build's kernels.
/// A device that `is_shared` with other runs of this process never makes them wait, and sleeps while it waits itself.
std::unique_ptr<Device> open_gpu(int index, bool is_shared = false);

/// 0 if there is no driver.
int count_gpus();

/// Stands in for an H100 (or, in a build without CUDA, for the CPU) to draw a step or to count its memory.
std::unique_ptr<Device> open_dry_device(bool gpu);

}  // namespace millrace
