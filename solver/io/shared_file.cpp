#include "solver/io/shared_file.hpp"

#include <fmt/format.h>

#include <cstring>
#include <fstream>

#include "solver/error.hpp"

namespace millrace {
namespace {

Block own_entries(const GridArray& array, const Block& own) {
  Block entries;
  for (int d = 0; d < 3; ++d) {
    const int first = std::max(own.first[d] - array.cells.first[d], 0);
    const int end = std::min(own.first[d] + own.extent[d] - array.cells.first[d], array.cells.extent[d]);
    entries.first[d] = first > 0 ? first + array.source.on_faces[d] : 0;
    entries.extent[d] = end > first ? end + array.source.on_faces[d] - entries.first[d] : 0;
  }
  return entries;
}

template <class Value>
void write_entries(std::ostream& stream, const GridArray& array, std::streamoff place, const Block& entries) {
  const Field whole{array.cells.extent + array.source.on_faces, array.source.components, {}};
  std::vector<double> row(static_cast<std::size_t>(entries.extent[0]) * whole.components);
  std::vector<Value> stored;
  std::streamoff next = -1;
  for_each_in({entries.first, {row.empty() ? 0 : 1, entries.extent[1], entries.extent[2]}}, [&](Int3 start) {
    array.source.fill_row(start, row);
    stored.assign(row.begin(), row.end());
    const auto bytes = static_cast<std::streamoff>(row.size() * sizeof(Value));
    const std::streamoff first = place + static_cast<std::streamoff>(whole.index(start) * sizeof(Value));
    if (std::exchange(next, first + bytes) != first) stream.seekp(first);  // a seek empties the buffer
    stream.write(reinterpret_cast<const char*>(stored.data()), bytes);
  });
}

}  // namespace

fs::path shared_path(const fs::path& folder, SharedKind kind) {
  constexpr auto names = std::to_array({"shared_frame.h5", "shared_checkpoint.h5", "shared_final.h5"});
  return folder / (std::string(names.at(static_cast<std::size_t>(kind))) + temporary_suffix);
}

std::vector<double> reserve_arrays(const fs::path& path, bool has_checksum, const std::vector<GridArray>& arrays,
                                   int dimensions) {
  Hdf5File file(path, has_checksum ? Hdf5File::Mode::create_with_checksum : Hdf5File::Mode::create);
  std::vector<double> places;
  places.reserve(arrays.size());
  for (const auto& [source, cells] : arrays) {
    const DatasetShape shape = dataset_shape(cells.extent + source.on_faces, dimensions, source.components);
    places.push_back(static_cast<double>(file.reserve(source.name, shape, source.single)));
  }
  file.close_unfinished();
  return places;
}

void write_own_entries(const fs::path& path, const std::vector<GridArray>& arrays, const std::vector<double>& places,
                       const Block& own) {
  std::fstream stream(path, std::ios::binary | std::ios::in | std::ios::out);
  for (std::size_t i = 0; i < arrays.size() && stream; ++i) {
    (arrays[i].source.single ? write_entries<float> : write_entries<double>)(stream, arrays[i],
                                                                             static_cast<std::streamoff>(places[i]),
                                                                             own_entries(arrays[i], own));
  }
  if (stream.is_open()) stream.close();
  if (!stream) throw MachineError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

void write_or_complete(const fs::path& path, const fs::path& begun, bool is_checkpoint,
                       const std::function<void(Hdf5File&)>& write) {
  write_atomically(path, is_checkpoint, [&](const fs::path& temporary) {
    Hdf5File::Mode mode = is_checkpoint ? Hdf5File::Mode::create_with_checksum : Hdf5File::Mode::create;
    if (fs::exists(begun)) {
      fs::rename(begun, temporary);
      mode = Hdf5File::Mode::complete;
    }
    Hdf5File file(temporary, mode);
    write(file);
    file.close();
  });
}

}  // namespace millrace
