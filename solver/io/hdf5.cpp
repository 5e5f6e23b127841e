#include "solver/io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <fstream>
#include <numeric>
#include <utility>

#include "solver/error.hpp"
#include "solver/io/checksum.hpp"

namespace millrace {

class Hdf5File::Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle() { close(); }

  herr_t close() { return id_ < 0 ? 0 : H5Idec_ref(std::exchange(id_, -1)); }
  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): stands in for the identifier

 private:
  hid_t id_;
};

namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

std::size_t product(const DatasetShape& shape, std::size_t first = 0) {
  return std::accumulate(shape.begin() + static_cast<std::ptrdiff_t>(first), shape.end(), std::size_t{1},
                         std::multiplies<>());
}

hid_t make_text_type() {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

/// The innermost message on HDF5's error stack.
std::string library_error() {
  std::string message;
  H5Ewalk2(
      H5E_DEFAULT, H5E_WALK_UPWARD,
      [](unsigned depth, const H5E_error2_t* error, void* result) {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(result) = error->desc;
        return 0;
      },
      &message);
  return message;
}

/// The slabs of that many values that make about a megabyte.
std::size_t run_length(std::size_t slab) {
  constexpr std::size_t values_per_run = 1 << 17;
  return std::max<std::size_t>(1, values_per_run / std::max<std::size_t>(1, slab));
}

/// Calls `transfer(first, count, memory_space)` for such runs along the first axis, each selected in `space`.
template <class Transfer>
void for_each_run(hid_t space, const DatasetShape& shape, const Transfer& transfer) {
  const std::size_t run = run_length(product(shape, 1));
  std::vector<hsize_t> start(shape.size());
  std::vector<hsize_t> count(shape.begin(), shape.end());
  for (std::size_t first = 0; first < shape[0]; first += run) {
    start[0] = first;
    count[0] = std::min(run, shape[0] - first);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
    transfer(first, count[0], H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  }
}

}  // namespace

Hdf5File::Hdf5File(fs::path path, Mode mode) : library_(library_mutex()), path_(std::move(path)), mode_(mode) {
  H5dont_atexit();  // its clean-up crashes on a file that failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);  // files are written once, under another name
  errno = 0;
  if (mode == Mode::update || mode == Mode::complete) {
    file_ = check(H5Fopen(path_.c_str(), H5F_ACC_RDWR, access), "the file");
    return;
  }
  if (mode != Mode::read) {
    const Handle creation(H5Pcreate(H5P_FILE_CREATE));
    if (mode == Mode::create_with_checksum) H5Pset_userblock(creation, checksum_bytes);
    file_ = check(H5Fcreate(path_.c_str(), H5F_ACC_TRUNC, creation, access), "the file");
    return;
  }
  if (std::error_code ignored; !fs::is_regular_file(path_, ignored)) {
    throw InputError(fmt::format("cannot read {}: there is no such file", path_.string()));
  }
  file_ = H5Fopen(path_.c_str(), H5F_ACC_RDONLY, access);
  if (file_ < 0) throw InputError(fmt::format("{} is not a whole HDF5 file: {}", path_.string(), library_error()));
}

Hdf5File::~Hdf5File() {
  if (file_ >= 0) H5Fclose(file_);
}

void Hdf5File::close() {
  hsize_t user_block = 0;
  H5Pget_userblock(Handle(H5Fget_create_plist(file_)), &user_block);
  close_unfinished();
  if (user_block > 0) add_checksum(path_);
}

void Hdf5File::close_unfinished() {
  check(H5Fclose(std::exchange(file_, -1)), "the file");
  library_.unlock();
}

std::int64_t Hdf5File::check(std::int64_t result, const std::string& subject) const {
  if (result >= 0) return result;
  if (mode_ == Mode::read)
    throw InputError(fmt::format("cannot read {} in {}: {}", subject, path_.string(), library_error()));
  throw MachineError(
      fmt::format("cannot write {}: {}", path_.string(), errno != 0 ? std::strerror(errno) : library_error()));
}

void Hdf5File::set_attribute(const std::string& owner, const std::string& name, std::int64_t type, const void* value) {
  if (mode_ == Mode::update) {
    const Handle group(check(H5Gopen2(file_, owner.c_str(), H5P_DEFAULT), owner));
    check(H5Awrite(Handle(H5Aopen(group, name.c_str(), H5P_DEFAULT)), type, value), name);
    return;
  }
  const Handle space(H5Screate(H5S_SCALAR));
  const Handle attribute(check(
      H5Acreate_by_name(file_, owner.c_str(), name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name));
  check(H5Awrite(attribute, type, value), name);
}

void Hdf5File::set_attribute(const std::string& owner, const std::string& name, const std::string& value) {
  const Handle type(make_text_type());
  const char* text = value.c_str();
  set_attribute(owner, name, type, static_cast<const void*>(&text));
}

void Hdf5File::set_attribute(const std::string& owner, const std::string& name, double value) {
  set_attribute(owner, name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5File::set_attribute(const std::string& owner, const std::string& name, std::int64_t value) {
  set_attribute(owner, name, H5T_NATIVE_INT64, &value);
}

Hdf5File::Handle Hdf5File::create_dataset(const std::string& name, const DatasetShape& shape, std::int64_t type,
                                          const std::function<void(std::int64_t)>& lay_out) {
  if (mode_ == Mode::update) return open_dataset(name);
  const std::vector<hsize_t> extent(shape.begin(), shape.end());
  const Handle space(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(link, 1);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(creation, false);
  if (lay_out) {
    const double missing = std::nan("");
    H5Pset_fill_value(creation, H5T_NATIVE_DOUBLE, &missing);
    lay_out(creation);
  }
  return Handle(check(H5Dcreate2(file_, name.c_str(), type, space, link, creation, H5P_DEFAULT), name));
}

void Hdf5File::write_pieces(const std::string& name, std::size_t size,
                            const std::function<void(const Append&)>& produce) {
  Handle dataset = create_dataset(name, {size}, H5T_IEEE_F64LE);
  const Handle space(H5Dget_space(dataset));
  hsize_t start = 0;
  produce([&](std::span<const double> values) {
    const hsize_t count = values.size();
    H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, nullptr, &count, nullptr);
    check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, Handle(H5Screate_simple(1, &count, nullptr)), space, H5P_DEFAULT,
                   values.data()),
          name);
    start += count;
  });
  check(dataset.close(), name);
}

void Hdf5File::write_virtual(const std::string& name, const DatasetShape& shape, bool single,
                             const std::vector<VirtualPiece>& pieces) {
  const auto lay_out = [&](hid_t creation) {
    std::vector<hsize_t> count(shape.begin(), shape.end());
    const Handle place(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    const Handle source(H5Screate_simple(static_cast<int>(count.size()) - 2, &count[2], nullptr));
    std::vector<hsize_t> start(count.size());
    count[0] = count[1] = 1;
    for (const VirtualPiece& piece : pieces) {
      start[0] = piece.first;
      start[1] = piece.second;
      H5Sselect_hyperslab(place, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
      check(H5Pset_virtual(creation, place, piece.file.c_str(), name.c_str(), source), name);
    }
  };
  check(create_dataset(name, shape, single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE, lay_out).close(), name);
}

void Hdf5File::create_stack(const std::string& name, const DatasetShape& shape, std::size_t leading, bool single) {
  std::vector<hsize_t> chunk(shape.begin(), shape.end());
  std::fill_n(chunk.begin(), leading, 1);
  chunk[leading] = std::min(shape[leading], run_length(product(shape, leading + 1)));
  const auto lay_out = [&](hid_t creation) { H5Pset_chunk(creation, static_cast<int>(chunk.size()), chunk.data()); };
  check(create_dataset(name, shape, single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE, lay_out).close(), name);
}

std::size_t Hdf5File::reserve(const std::string& name, const DatasetShape& shape, bool single) {
  Handle dataset = create_dataset(name, shape, single ? H5T_IEEE_F32LE : H5T_IEEE_F64LE, [](hid_t creation) {
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  });
  const haddr_t first_byte = H5Dget_offset(dataset);
  check(first_byte == HADDR_UNDEF ? -1 : dataset.close(), name);
  return first_byte;
}

void Hdf5File::copy_piece(const std::string& name, const DatasetShape& index, const fs::path& source,
                          const StoredArray& from) {
  Handle to = open_dataset(name);
  const Handle space(H5Dget_space(to));
  std::ifstream stream(source, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(from.first_byte.value_or(0)));
  const bool is_float = from.first_byte && from.single;
  DatasetShape first(from.shape.size());
  DatasetShape extent = from.shape;
  for (; first[0] < from.shape[0]; first[0] += extent[0]) {
    extent[0] = std::min(run_length(product(from.shape, 1)), from.shape[0] - first[0]);
    std::vector<double> values(product(extent));
    if (!from.first_byte) {
      values = Hdf5File(source, Mode::read).read(from.name, first, extent);
    } else if (!stream.read(reinterpret_cast<char*>(values.data()), std::ssize(values) * (is_float ? 4 : 8))) {
      throw InputError(fmt::format("cannot read {} in {}", from.name, source.string()));
    }
    std::vector<hsize_t> start(index.begin(), index.end());
    std::vector<hsize_t> count(index.size(), 1);
    start.insert(start.end(), first.begin(), first.end());
    count.insert(count.end(), extent.begin(), extent.end());
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr);
    const Handle memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    check(H5Dwrite(to, is_float ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values.data()),
          name);
  }
  check(to.close(), name);
}

void Hdf5File::link(const std::string& name, const std::string& other) {
  check(H5Lcreate_hard(file_, name.c_str(), file_, other.c_str(), H5P_DEFAULT, H5P_DEFAULT), other);
}

void Hdf5File::make_scale(const std::string& name) {
  check(H5DSset_scale(open_dataset(name), fs::path(name).filename().c_str()), name);
}

void Hdf5File::attach_scales(const std::string& name, const std::vector<std::string>& scales) {
  const Handle dataset = open_dataset(name);
  for (unsigned axis = 0; axis < scales.size(); ++axis)
    check(H5DSattach_scale(dataset, open_dataset(scales[axis]), axis), name);
}

void Hdf5File::write(const std::string& name, const std::vector<std::string>& texts) {
  const Handle type(make_text_type());
  Handle dataset = create_dataset(name, {texts.size()}, type);
  std::vector<const char*> starts(texts.size());
  std::ranges::transform(texts, starts.begin(), &std::string::c_str);
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(starts.data())), name);
  check(dataset.close(), name);
}

void Hdf5File::write(const std::string& name, std::span<const double> values) {
  Handle dataset = create_dataset(name, {values.size()}, H5T_IEEE_F64LE);
  if (!values.empty()) check(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
  check(dataset.close(), name);
}

void Hdf5File::write(const std::string& name, const DatasetShape& shape, Storage storage, const SlabSource& source) {
  if (mode_ == Mode::complete && has(name)) return;
  const bool single = storage == Storage::single_precision;
  const std::array<hid_t, 3> types{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I32LE};
  Handle dataset = create_dataset(name, shape, types.at(static_cast<std::size_t>(storage)));
  const Handle space(H5Dget_space(dataset));
  const std::size_t slab = product(shape, 1);
  std::vector<double> values;
  std::vector<float> rounded;  // HDF5's own conversion is several times slower
  for_each_run(space, shape, [&](std::size_t first, std::size_t count, hid_t memory_id) {
    const Handle memory(memory_id);
    values.resize(count * slab);
    for (std::size_t i = 0; i < count; ++i) source(first + i, std::span(values).subspan(i * slab, slab));
    if (single) rounded.assign(values.begin(), values.end());
    check(single ? H5Dwrite(dataset, H5T_NATIVE_FLOAT, memory, space, H5P_DEFAULT, rounded.data())
                 : H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values.data()),
          name);
  });
  check(dataset.close(), name);
}

bool Hdf5File::has(const std::string& name) const { return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0; }

bool Hdf5File::has_attribute(const std::string& owner, const std::string& name) const {
  return H5Aexists_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT) > 0;
}

std::string Hdf5File::text_attribute(const std::string& owner, const std::string& name) const {
  const Handle attribute(check(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), name));
  const Handle type(H5Aget_type(attribute));
  const Handle space(H5Aget_space(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) {
    throw InputError(fmt::format("{}: the attribute '{}' is not text", path_.string(), name));
  }
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    check(H5Aread(attribute, type, static_cast<void*>(&text)), name);
    std::string result = text == nullptr ? "" : text;
    H5free_memory(text);
    return result;
  }
  std::string text(H5Tget_size(type), '\0');
  check(H5Aread(attribute, type, text.data()), name);
  return text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
}

double Hdf5File::number_attribute(const std::string& owner, const std::string& name) const {
  const Handle attribute(check(H5Aopen_by_name(file_, owner.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), name));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw InputError(fmt::format("{}: the attribute '{}' is not one number", path_.string(), name));
  }
  double value = 0;
  check(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value), name);
  return value;
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
  H5G_info_t info{};
  check(H5Gget_info_by_name(file_, group.c_str(), &info, H5P_DEFAULT), group);
  std::vector<std::string> names(info.nlinks);
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    const auto get = [&](char* text, std::size_t size) {
      return check(H5Lget_name_by_idx(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, i, text, size, H5P_DEFAULT),
                   group);
    };
    names[i].resize(get(nullptr, 0));
    get(names[i].data(), names[i].size() + 1);
  }
  return names;
}

Hdf5File::Handle Hdf5File::open_dataset(const std::string& name) const {
  return Handle(check(H5Dopen2(file_, name.c_str(), H5P_DEFAULT), name));
}

DatasetShape Hdf5File::shape(const std::string& name) const {
  const Handle space(H5Dget_space(open_dataset(name)));
  std::vector<hsize_t> extent(check(H5Sget_simple_extent_ndims(space), name));
  H5Sget_simple_extent_dims(space, extent.data(), nullptr);
  return {extent.begin(), extent.end()};
}

bool Hdf5File::is_single(const std::string& name) const {
  return H5Tget_size(Handle(H5Dget_type(open_dataset(name)))) == sizeof(float);
}

StoredArray Hdf5File::locate(const std::string& name) const {
  const Handle dataset = open_dataset(name);
  const Handle type(H5Dget_type(dataset));
  StoredArray array{name, shape(name), H5Tget_size(type) == sizeof(float), {}};
  const haddr_t first_byte = H5Dget_offset(dataset);
  if (first_byte != HADDR_UNDEF && H5Tequal(type, array.single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE) > 0)
    array.first_byte = first_byte;
  return array;
}

std::vector<double> Hdf5File::read(const std::string& name) const {
  std::vector<double> values(product(shape(name)));
  if (values.empty()) return values;
  check(H5Dread(open_dataset(name), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
  return values;
}

std::vector<double> Hdf5File::read(const std::string& name, const DatasetShape& first,
                                   const DatasetShape& count) const {
  const Handle dataset = open_dataset(name);
  const Handle space(H5Dget_space(dataset));
  const std::vector<hsize_t> start(first.begin(), first.end());
  const std::vector<hsize_t> extent(count.begin(), count.end());
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extent.data(), nullptr), name);
  const Handle memory(H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
  std::vector<double> values(product(count));
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, H5P_DEFAULT, values.data()), name);
  return values;
}

}  // namespace millrace
