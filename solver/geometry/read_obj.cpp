// Wavefront OBJ: its vertices and faces. Materials, groups, normals and textures do not bear on the solid.
#include <fmt/format.h>

#include "solver/case/text.hpp"
#include "solver/geometry/mesh_formats.hpp"

namespace millrace {

Mesh parse_obj(std::string_view bytes) {
  constexpr double largest_index = 1e15;
  const std::string text = replaced(decode_text(bytes, "the file"), "\\\n", " ");
  Words words(text);
  Polygons polygons;
  std::vector<std::int64_t> corners;
  for (std::string word = words.next(); !word.empty(); words.skip_line(), word = words.next()) {
    if (word == "v") {
      for (double& coordinate : polygons.vertices.emplace_back()) {
        if (words.ends_line()) words.fail("a vertex needs 3 coordinates; is the file truncated?");
        coordinate = words.number(words.next());
      }
    } else if (word == "f") {
      for (corners.clear(); !words.ends_line();) {
        const std::string corner = words.next();
        const double index = words.number(corner.substr(0, corner.find('/')));
        if (!(std::abs(index) < largest_index) || index != std::floor(index))
          words.fail(fmt::format("'{}' is not the number of a vertex", corner.substr(0, 20)));
        corners.push_back(static_cast<std::int64_t>(index) + (index < 0 ? std::ssize(polygons.vertices) : -1));
      }
      if (corners.size() < 3) words.fail("a face needs 3 vertices; is the file truncated?");
      polygons.add(corners);
    }
  }
  return polygons.mesh();
}

}  // namespace millrace
