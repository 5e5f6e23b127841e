#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/geometry/mesh_formats.hpp"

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

Mesh parse_text_stl(std::string_view text) {
  Words words(text);
  const auto fail_as_truncated = [&] {
    words.fail(fmt::format("the file is truncated: expected 'endsolid', but it ends after {} bytes", text.size()));
  };
  const auto number = [&] {
    const std::string word = words.next();
    if (words.is_at_end()) fail_as_truncated();
    return words.number(word);
  };
  Mesh mesh;
  std::vector<Point> facet;
  bool ended = false;
  for (std::string word = words.next(); !word.empty(); word = words.next()) {
    if (word == "end") word += words.next();
    ended = word == "endsolid";
    if (word == "vertex") {
      facet.push_back({number(), number(), number()});
    } else if (word == "endloop") {
      if (facet.size() < 3) words.fail(fmt::format("a facet needs 3 vertices, but this has {}", facet.size()));
      for (const auto& [a, b, c] : triangulate(facet)) mesh.add(facet[a], facet[b], facet[c]);
      facet.clear();
    } else if (word == "normal") {
      for (int d = 0; d < 3; ++d) words.next();
    } else if (word == "solid" || word == "color" || ended) {
      words.skip_line(" facet normal");  // the whole file may be on one line
    } else if (word != "facet" && word != "outer" && word != "loop" && word != "endfacet" && !words.is_at_end()) {
      words.fail(fmt::format("unexpected '{}'", word.substr(0, 20)));
    }
  }
  if (!ended || !facet.empty()) fail_as_truncated();
  return mesh;
}

/// A binary file's header may begin with "solid" too, but its count of triangles holds a control character.
bool is_text_stl(std::string_view bytes) {
  try {
    return lower_case(decode_text(bytes.substr(0, 8 * binary_header_bytes), "")).find("solid") != std::string::npos;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Mesh parse_any_stl(std::string_view bytes) {
  std::uint32_t count = 0;
  if (bytes.size() >= binary_header_bytes)
    std::memcpy(&count, &bytes[binary_header_bytes - sizeof count], sizeof count);
  if (bytes.size() == binary_header_bytes + binary_triangle_bytes * count || !is_text_stl(bytes))
    return parse_binary_stl(bytes, count);
  const bool is_plain =
      std::ranges::all_of(bytes, [](unsigned char c) { return c >= '\t' && c < 0x80 && c != '\x1a'; });
  return is_plain ? parse_text_stl(bytes) : parse_text_stl(decode_text(bytes, "the file"));
}

}  // namespace millrace
