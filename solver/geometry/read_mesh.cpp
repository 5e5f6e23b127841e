#include <fmt/format.h>

#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/geometry/mesh.hpp"

namespace millrace {
namespace {

constexpr std::size_t binary_header_bytes = 84;
constexpr std::size_t binary_triangle_bytes = 50;

Mesh parse_binary_stl(std::string_view bytes, std::uint32_t count) {
  static_assert(std::endian::native == std::endian::little);
  const std::size_t expected = binary_header_bytes + binary_triangle_bytes * count;
  // Some programs pad the file, but a whole triangle too many means that the count is wrong.
  if (bytes.size() < expected || bytes.size() >= expected + binary_triangle_bytes) {
    throw InputError(
        fmt::format("{}: a binary STL of {} triangles has {} bytes, but this has {}",
                    bytes.size() < expected ? "the file is truncated, or no STL" : "the file is damaged, or no STL",
                    count, expected, bytes.size()));
  }
  Mesh mesh;
  for (std::size_t i = 0; i < count; ++i) {
    std::array<float, 12> v{};  // the normal, which is not needed, and three vertices
    std::memcpy(v.data(), &bytes[binary_header_bytes + binary_triangle_bytes * i], sizeof v);
    mesh.add({v[3], v[4], v[5]}, {v[6], v[7], v[8]}, {v[9], v[10], v[11]});
  }
  return mesh;
}

class TextStl {
 public:
  explicit TextStl(std::string_view text) : text_(text) {}

  Mesh parse() {
    Mesh mesh;
    std::vector<Point> facet;
    bool ended = false;
    for (std::string word = next(); !word.empty(); word = next()) {
      if (word == "end") word += next();
      ended = word == "endsolid";
      if (word == "vertex") {
        facet.push_back({number(), number(), number()});
      } else if (word == "endloop") {
        if (facet.size() < 3) fail(fmt::format("a facet needs 3 vertices, but this has {}", facet.size()));
        for (std::size_t i = 2; i < facet.size(); ++i) mesh.add(facet[0], facet[i - 1], facet[i]);
        facet.clear();
      } else if (word == "normal") {
        for (int d = 0; d < 3; ++d) next();
      } else if (word == "solid" || word == "color" || ended) {
        skip_name();
      } else if (word != "facet" && word != "outer" && word != "loop" && word != "endfacet" && at_ < text_.size()) {
        fail(fmt::format("unexpected '{}'", word.substr(0, 20)));
      }
    }
    if (!ended || !facet.empty()) fail_as_truncated();
    return mesh;
  }

 private:
  static constexpr std::string_view blanks = " \t\r\n";

  std::string next() {
    const std::size_t start = std::min(text_.find_first_not_of(blanks, at_), text_.size());
    at_ = std::min(text_.find_first_of(blanks, start), text_.size());
    return lower_case(std::string(text_.substr(start, at_ - start)));
  }

  /// To the end of the line, unless the whole file is on it.
  void skip_name() {
    at_ = std::min({text_.find_first_of("\r\n", at_), text_.find(" facet normal", at_), text_.size()});
  }

  double number() {
    std::string word = next();
    if (at_ == text_.size()) fail_as_truncated();
    std::ranges::replace(word, ',', '.');  // as some locales write it
    const char* end = word.data() + word.size();
    double value = 0;
    const auto [stop, error] = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
    if (stop != end || error != std::errc{}) fail(fmt::format("'{}' is not a number", word.substr(0, 20)));
    return value;
  }

  [[noreturn]] void fail_as_truncated() const {
    fail(fmt::format("the file is truncated: expected 'endsolid', but it ends after {} bytes", text_.size()));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("line {}: {}", 1 + std::ranges::count(text_.substr(0, at_), '\n'), cause));
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

/// A binary file's header may begin with "solid" too, but its count of triangles holds a control character.
bool is_text_stl(std::string_view bytes) {
  try {
    return lower_case(decode_text(bytes.substr(0, 8 * binary_header_bytes), "")).find("solid") != std::string::npos;
  } catch (const InputError&) {
    return false;
  }
}

Mesh parse_either_stl(std::string_view bytes) {
  std::uint32_t count = 0;
  if (bytes.size() >= binary_header_bytes)
    std::memcpy(&count, &bytes[binary_header_bytes - sizeof count], sizeof count);
  if (bytes.size() == binary_header_bytes + binary_triangle_bytes * count || !is_text_stl(bytes))
    return parse_binary_stl(bytes, count);
  const bool is_plain = std::ranges::all_of(bytes, [](char c) { return c >= '\t' && c != '\x1a'; });
  return is_plain ? TextStl(bytes).parse() : TextStl(decode_text(bytes, "the file")).parse();
}

Mesh checked(Mesh mesh) {
  constexpr double largest = 1e100;  // so that products of three stay finite
  if (mesh.triangles.empty()) throw InputError("the file has no triangles");
  if (!std::ranges::all_of(mesh.vertices,
                           [](const Point& v) { return std::abs(v[0]) + std::abs(v[1]) + std::abs(v[2]) < largest; }))
    throw InputError("a vertex is not finite");
  return mesh;
}

}  // namespace

Mesh parse_stl(std::string_view bytes) { return checked(parse_either_stl(bytes)); }

Mesh read_mesh(const std::filesystem::path& file) {
  try {
    if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
      throw InputError(error ? error.message() : "not a file");
    }
    const std::string extension = lower_case(file.extension().string());
    if (extension != ".stl" && extension != ".obj" && extension != ".ply") {
      throw InputError("a mesh's name must end in .stl, .obj or .ply");
    }
    constexpr std::size_t most_mebibytes = 4096;
    return extension == ".stl" ? parse_stl(read_bytes(file, most_mebibytes))
                               : checked(read_through_vtk(file, extension));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace millrace
