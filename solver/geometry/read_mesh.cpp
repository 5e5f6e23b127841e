#include <fmt/format.h>
#include <zlib.h>

#include <charconv>
#include <memory>

#include "solver/case/spelling.hpp"
#include "solver/error.hpp"
#include "solver/geometry/mesh_formats.hpp"

namespace millrace {
namespace {

constexpr std::string_view blanks = " \t\r\n";

Mesh checked(Mesh mesh) {
  constexpr double largest = 1e100;  // so that products of three stay finite
  if (mesh.triangles.empty()) throw InputError("the file has no triangles");
  if (!std::ranges::all_of(mesh.vertices,
                           [](const Point& v) { return std::abs(v[0]) + std::abs(v[1]) + std::abs(v[2]) < largest; }))
    throw InputError("a vertex is not finite");
  return mesh;
}

/// zlib passes a file that is not compressed through as it is.
std::string read_unpacked(const std::filesystem::path& file) {
  constexpr std::size_t most_mebibytes = 4096;
  const std::string too_large = fmt::format("a mesh may have at most {} MiB", most_mebibytes);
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

}  // namespace

std::string Words::next() {
  const std::size_t start = std::min(text_.find_first_not_of(blanks, at_), text_.size());
  at_ = std::min(text_.find_first_of(blanks, start), text_.size());
  return lower_case(std::string(text_.substr(start, at_ - start)));
}

bool Words::ends_line() const {
  const std::size_t next = text_.find_first_not_of(" \t", at_);
  return next == std::string::npos || text_[next] == '\n' || text_[next] == '\r' || text_[next] == '#';
}

void Words::skip_line(std::string_view stop) {
  const std::size_t end = std::min(text_.find_first_of("\r\n", at_), text_.size());
  at_ = std::min(end, text_.substr(0, end).find(stop, at_));
}

double Words::number(std::string word) const {
  std::ranges::replace(word, ',', '.');
  const char* end = word.data() + word.size();
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
  if (stop != end || error != std::errc{}) fail(fmt::format("'{}' is not a number", word.substr(0, 20)));
  return value;
}

void Words::fail(const std::string& cause) const {
  throw InputError(fmt::format("line {}: {}", 1 + std::ranges::count(text_.substr(0, at_), '\n'), cause));
}

void Polygons::add(const std::vector<std::int64_t>& corners) {
  for (std::size_t i = 2; i < corners.size(); ++i) triangles.push_back({corners[0], corners[i - 1], corners[i]});
}

Mesh Polygons::mesh() const {
  Mesh result;
  for (const auto& [a, b, c] : triangles) {
    if (std::min({a, b, c}) < 0 || std::max({a, b, c}) >= std::ssize(vertices))
      throw InputError(
          fmt::format("the file is damaged: a face names a vertex that is not among its {}", vertices.size()));
    result.add(vertices[a], vertices[b], vertices[c]);
  }
  return result;
}

Mesh parse_mesh(std::string_view bytes, const std::string& extension) {
  if (extension == ".stl") return checked(parse_any_stl(bytes));
  if (extension == ".obj") return checked(parse_obj(bytes));
  if (extension == ".ply") return checked(parse_ply(bytes));
  throw InputError("a mesh's name must end in .stl, .obj or .ply, which .gz may follow");
}

Mesh read_mesh(const std::filesystem::path& file) {
  try {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
      throw InputError(error ? error.message() : "not a file");
    }
    const std::filesystem::path name = lower_case(file.filename().string());
    return parse_mesh(read_unpacked(file), (name.extension() == ".gz" ? name.stem() : name).extension().string());
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace millrace
