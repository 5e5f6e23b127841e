// The little of HDF5 that Millrace needs. While a thread has a file open, the others wait to open theirs.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "solver/io/files.hpp"

namespace millrace {

using DatasetShape = std::vector<std::size_t>;

/// Produces entry `index` of a dataset's first axis.
using SlabSource = std::function<void(std::size_t index, std::span<double> values)>;

/// Entry [first][second] of a virtual dataset is the whole dataset of the same name in another file.
struct VirtualPiece {
  std::size_t first, second;
  std::string file;  ///< relative to the one that is written
};

/// A dataset, as far as reading it takes no opening of its file by HDF5, which is slow.
struct StoredArray {
  std::string name;
  DatasetShape shape;
  bool single;
  std::optional<std::size_t> first_byte;  ///< if it holds plain floats or doubles, one after another
};

/// A failure throws MachineError when writing and InputError when reading. `owner` is the path of a group.
class Hdf5File {
 public:
  enum class Mode : std::uint8_t {
    read,
    create,
    create_with_checksum,
    update,    ///< overwrites what it has
    complete,  ///< a file that has only reserved datasets, which are left as they are
  };
  enum class Storage : std::uint8_t { double_precision, single_precision, integer };

  Hdf5File(fs::path path, Mode mode);
  ~Hdf5File();
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;

  /// A written file is whole only once this has returned.
  void close();
  /// Leaves a file for Mode::complete.
  void close_unfinished();

  void set_attribute(const std::string& owner, const std::string& name, const std::string& value);
  void set_attribute(const std::string& owner, const std::string& name, double value);
  void set_attribute(const std::string& owner, const std::string& name, std::int64_t value);
  void write(const std::string& name, std::span<const double> values);
  void write(const std::string& name, const std::vector<std::string>& texts);
  /// One axis of `size` doubles, which `produce` hands over in order, a piece at a time.
  using Append = std::function<void(std::span<const double>)>;
  void write_pieces(const std::string& name, std::size_t size, const std::function<void(const Append&)>& produce);
  /// What no piece covers is NaN.
  void write_virtual(const std::string& name, const DatasetShape& shape, bool single,
                     const std::vector<VirtualPiece>& pieces);
  void write(const std::string& name, const DatasetShape& shape, Storage storage, const SlabSource& source);
  void write(const std::string& name, const DatasetShape& shape, bool single, const SlabSource& source) {
    write(name, shape, single ? Storage::single_precision : Storage::double_precision, source);
  }

  /// Makes room for a dataset whose values others write straight to the file. Returns their first byte's place.
  std::size_t reserve(const std::string& name, const DatasetShape& shape, bool single);

  /// A dataset whose first `leading` axes number pieces. A piece that is never copied is NaN, and takes no room.
  void create_stack(const std::string& name, const DatasetShape& shape, std::size_t leading, bool single);
  void copy_piece(const std::string& name, const DatasetShape& index, const fs::path& source, const StoredArray& from);
  /// A second name for a dataset.
  void link(const std::string& name, const std::string& other);
  /// Makes a dataset of one axis the coordinate of a dimension, which takes its name.
  void make_scale(const std::string& name);
  /// One scale for each of its axes.
  void attach_scales(const std::string& name, const std::vector<std::string>& scales);

  const fs::path& path() const { return path_; }
  bool has(const std::string& name) const;
  bool has_attribute(const std::string& owner, const std::string& name) const;
  std::string text_attribute(const std::string& owner, const std::string& name) const;
  double number_attribute(const std::string& owner, const std::string& name) const;
  std::vector<std::string> members(const std::string& group) const;
  DatasetShape shape(const std::string& name) const;
  bool is_single(const std::string& name) const;
  StoredArray locate(const std::string& name) const;
  std::vector<double> read(const std::string& name) const;

  /// A box of entries.
  std::vector<double> read(const std::string& name, const DatasetShape& first, const DatasetShape& count) const;

 private:
  class Handle;

  std::int64_t check(std::int64_t result, const std::string& subject) const;
  Handle open_dataset(const std::string& name) const;
  Handle create_dataset(const std::string& name, const DatasetShape& shape, std::int64_t type,
                        const std::function<void(std::int64_t creation)>& lay_out = {});
  void set_attribute(const std::string& owner, const std::string& name, std::int64_t type, const void* value);

  std::unique_lock<std::recursive_mutex> library_;
  fs::path path_;
  Mode mode_;
  std::int64_t file_ = -1;
};

}  // namespace millrace
