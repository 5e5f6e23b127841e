#include "solver/io/checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <fstream>
#include <vector>

#include "solver/error.hpp"

namespace millrace {
namespace {

struct Checksum {
  uLong crc = 0;
  std::streamsize bytes = 0;
};

Checksum sum_rest(std::istream& stream) {
  std::vector<char> piece(std::size_t{1} << 20);
  Checksum sum;
  while (stream.read(piece.data(), std::ssize(piece)).gcount() > 0) {
    sum.crc = crc32(sum.crc, reinterpret_cast<const Bytef*>(piece.data()), static_cast<uInt>(stream.gcount()));
    sum.bytes += stream.gcount();
  }
  return sum;
}

/// The user block that belongs to the rest of the stream.
std::string describe_rest(std::istream& stream) {
  const auto [crc, bytes] = sum_rest(stream);
  std::string block = fmt::format("Millrace checkpoint (HDF5)\nbytes {}\ncrc32 {:08x}\n", bytes, crc);
  block.resize(checksum_bytes);
  return block;
}

}  // namespace

std::uint32_t checksum_of(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  return static_cast<std::uint32_t>(sum_rest(stream).crc);
}

void add_checksum(const fs::path& path) {
  std::fstream stream(path, std::ios::binary | std::ios::in | std::ios::out);
  const std::string block = describe_rest(stream.seekg(checksum_bytes));
  if (!stream.bad()) stream.clear();
  stream.seekp(0) << block;
  stream.close();
  if (!stream) throw MachineError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

void verify_checksum(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  std::string block(checksum_bytes, '\0');
  stream.read(block.data(), checksum_bytes);
  if (block.starts_with("\x89HDF\r\n")) return;
  if (block != describe_rest(stream))
    throw InputError(path.string() + " does not match its checksum: it is cut short, damaged or edited");
}

}  // namespace millrace
