#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <cstring>

#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/geometry/shape_file.hpp"
#include "solver/geometry/voxels.hpp"

namespace millrace {
namespace {

struct NpyHeader {
  std::string type;  ///< such as "<f8"
  bool is_fortran;
  std::vector<int> shape;
};

/// It is a Python dictionary, and with square brackets also YAML.
NpyHeader parse_npy_header(std::string_view text) {
  try {
    const YAML::Node node = YAML::Load(replaced(replaced(replaced(std::string(text), "(", "["), ")", "]"), "L", ""));
    return {node["descr"].as<std::string>(), node["fortran_order"].as<bool>(), node["shape"].as<std::vector<int>>()};
  } catch (const YAML::Exception&) {
    throw InputError("the header is damaged, or not that of a plain array");
  }
}

}  // namespace

Voxels parse_npy(std::string_view bytes) {
  constexpr std::string_view magic = "\x93NUMPY";
  if (!bytes.starts_with(magic) || bytes.size() < magic.size() + 6) throw InputError("this is no .npy file");
  const std::size_t length_bytes = bytes[magic.size()] == 1 ? 2 : 4;
  std::size_t length = 0;
  std::memcpy(&length, &bytes[magic.size() + 2], length_bytes);
  bytes.remove_prefix(magic.size() + 2 + length_bytes);
  const NpyHeader header = parse_npy_header(bytes.substr(0, length));
  const std::string& type = header.type;
  const std::vector<int>& shape = header.shape;
  bytes.remove_prefix(std::min(length, bytes.size()));

  const auto is_among = [](char c, std::string_view letters) { return letters.find(c) != std::string::npos; };
  if (type.size() != 3 || !is_among(type[1], "biuf") || !is_among(type[2], "1248"))
    throw InputError(fmt::format("its type is '{}', but must be bool, integer or float", type.substr(0, 20)));
  if (shape.size() < 2 || shape.size() > 3 || std::ranges::min(shape) < 1)
    throw InputError("the array must have the axes (z, y, x) or (y, x), and not be empty");
  Voxels voxels{static_cast<int>(shape.size()), {1, 1, 1}, {}};
  std::ranges::reverse_copy(shape, voxels.count.begin());
  const Int3 count = voxels.count;
  const std::size_t size = type[2] - '0';
  const double expected = static_cast<double>(size) * count[0] * count[1] * count[2];
  if (static_cast<double>(bytes.size()) < expected)
    throw InputError(fmt::format("the file is truncated: it has {} of {:.0f} bytes of data", bytes.size(), expected));

  const std::uint64_t sign =
      type[1] != 'f' ? 0 : std::uint64_t{0x80} << (type[0] == '>' ? 0 : 8 * (size - 1));  // of -0.0
  const Voxels transposed{3, {count[2], count[1], count[0]}, {}};
  for_each_index(count, [&](Int3 at) {
    const std::size_t place = header.is_fortran ? transposed.number({at[2], at[1], at[0]}) : voxels.number(at);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &bytes[size * place], size);
    voxels.solid.push_back((bits & ~sign) != 0);
  });
  return voxels;
}

Voxels read_voxels(const std::filesystem::path& file) {
  return parse_shape_file(file, [](std::string_view bytes, const std::string& extension) {
    if (extension != ".npy" && extension != ".png") throw InputError("the name of an image must end in .npy or .png");
    Voxels voxels = extension == ".npy" ? parse_npy(bytes) : parse_png(bytes);
    if (std::ranges::count(voxels.solid, true) == 0) throw InputError("all its values are zero, so nothing is solid");
    return voxels;
  });
}

}  // namespace millrace
