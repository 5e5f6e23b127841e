// Where a run's memory lives and its kernels execute.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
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
  int index = 0;     ///< of a card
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

/// Copies from the device once earlier work is done. This kind does so before it returns; a GPU's lets later work go
/// on.
class Download {
 public:
  explicit Download(std::function<void()> copy = {}) : copy_(std::move(copy)) {}
  virtual ~Download() = default;
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;

  virtual void start() { copy_(); }
  /// Once for each start, on any thread.
  virtual void wait() {}

 private:
  std::function<void()> copy_;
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
    work_floats_.clear();
    work_doubles_.clear();
    marks.clear();
    allocated_bytes_ = 0;
  }

  /// Zeroes the entries of its work arrays that are not finite. Even a weight of zero would not hide those.
  void scrub() {
    scrub(work_floats_);
    scrub(work_doubles_);
  }

  /// Places in its arrays that the host will write again, by a key of the host's.
  std::multimap<int, void*> marks;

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
    T* array = allocate_aside<T>(count, origin);
    if (array == nullptr) return array;
    if constexpr (std::is_same_v<T, float>) work_floats_.emplace_back(array - origin, count);
    if constexpr (std::is_same_v<T, double>) work_doubles_.emplace_back(array - origin, count);
    return array;
  }

  template <class T>
  T* upload(const std::vector<T>& values, std::ptrdiff_t origin = 0) {
    T* array = allocate_aside<T>(values.size(), origin);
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

  virtual void zero(void* address, std::size_t bytes) = 0;

  /// A copy to staging memory, which may be repeated.
  virtual std::unique_ptr<Download> make_download(void* to, const void* from, std::size_t bytes) {
    return std::make_unique<Download>([=, this] { copy(to, from, bytes); });
  }

  /// Waits for all work on the same card, that of other libraries too.
  virtual void wait_for_all() const {}
  /// For a thread other than the one that opened it.
  virtual void make_current() const {}

  /// Host memory that the device copies to at full speed.
  virtual Memory allocate_staging(std::size_t bytes) = 0;
  /// Host memory that a GPU's kernels can read and write. Null if there is none to be had.
  virtual Memory allocate_mapped(std::size_t /*bytes*/) { return {}; }
  /// For its own work.
  virtual void wait() const {}
  /// The CUDA stream, or null.
  virtual void* stream() const { return nullptr; }

  /// Memory that its holder frees, and that the device does not count.
  virtual Memory allocate_zeroed(std::size_t bytes) = 0;

 private:
  template <class T>
  T* allocate_aside(std::size_t count, std::ptrdiff_t origin) {
    allocated_bytes_ += count * sizeof(T);
    if (!traits_.real || count == 0) return nullptr;
    arrays_.push_back(allocate_zeroed(count * sizeof(T)));
    return reinterpret_cast<T*>(arrays_.back().get()) + origin;
  }

  template <class T>
  void scrub(const std::vector<std::span<T>>& arrays) {
    for (const std::span<T> array : arrays) {
      std::vector<T> values(array.size());
      copy(values.data(), array.data(), array.size_bytes());
      for (T& value : values) value = std::isfinite(value) ? value : 0;
      copy(array.data(), values.data(), array.size_bytes());
    }
  }

  DeviceTraits traits_;
  const Ranks* ranks_ = &single_rank();
  std::unique_ptr<Link> link_;
  std::vector<Memory> arrays_;
  std::vector<std::span<float>> work_floats_;
  std::vector<std::span<double>> work_doubles_;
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
