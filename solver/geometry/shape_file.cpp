#include "solver/geometry/shape_file.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <array>
#include <memory>

namespace millrace {

/// zlib passes a file that is not compressed through as it is.
std::string read_unpacked(const std::filesystem::path& file) {
  if (std::error_code error; !std::filesystem::is_regular_file(file, error))
    throw InputError(error ? error.message() : "not a file");
  constexpr std::size_t most_mebibytes = 4096;
  const std::string too_large = fmt::format("it may have at most {} MiB", most_mebibytes);
  if (std::filesystem::file_size(file) > most_mebibytes << 20) throw InputError(too_large);
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rb"), gzclose);
  if (!stream) throw InputError(std::generic_category().message(errno));
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  for (int count = 0; (count = gzread(stream.get(), piece.data(), piece.size())) > 0;) {
    bytes.append(piece.data(), count);
    if (bytes.size() > most_mebibytes << 20) throw InputError(too_large);
  }
  int status = Z_OK;
  const std::string cause = gzerror(stream.get(), &status);
  if (status != Z_OK) throw InputError("the file is damaged or truncated" + cause.substr(cause.rfind(':')));
  return bytes;
}

}  // namespace millrace
