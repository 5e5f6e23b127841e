// Reads the cell-centre fields of a stored frame, whichever program wrote it. docs/output.md gives the format.
#pragma once

#include "solver/grid/grid.hpp"
#include "solver/io/hdf5.hpp"

namespace millrace {

constexpr const char* format_name = "millrace";
constexpr std::int64_t format_version = 1;

/// The slowest axis first, then the components if there are several.
DatasetShape dataset_shape(Int3 extent, int dimensions, int components = 1);

struct Field {
  Int3 extent{};
  int components = 1;
  std::vector<double> values;

  std::size_t index(Int3 at, int component = 0) const {
    return ((static_cast<std::size_t>(at[2]) * extent[1] + at[1]) * extent[0] + at[0]) * components + component;
  }
  double operator()(Int3 at, int component = 0) const { return values[index(at, component)]; }
};

/// Throws InputError on a file that is foreign, damaged, or of a newer format.
class FrameFile {
 public:
  explicit FrameFile(const fs::path& path);

  const Hdf5File& file() const { return file_; }
  const Grid& grid() const { return grid_; }
  const std::vector<std::string>& field_names() const { return names_; }
  bool has_field(const std::string& name) const;
  Field field(const std::string& name) const;

  /// By Grid::number(). None is, in a file without a `solid` field.
  std::vector<bool> solid_cells() const;

  /// The field on one face of the box, one cell thick. It has no values if the file does not store it.
  Field face_values(const std::string& name, int face) const;

  /// Any dataset that has this extent.
  Field read(const std::string& dataset, Int3 extent) const;

 private:
  Hdf5File file_;
  Grid grid_;
  std::vector<std::string> names_;
};

/// Writes a frame's time, grid and fields to a new file, and nothing that depends on where or how it was made.
void copy_fields(const FrameFile& frame, const fs::path& path);

/// The root attributes and the grid, with which every file starts.
void write_header(Hdf5File& file, const Grid& grid, double time, std::int64_t step);

}  // namespace millrace
