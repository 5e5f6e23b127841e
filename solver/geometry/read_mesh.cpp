#include <fmt/format.h>

#include <charconv>

#include "solver/geometry/mesh_formats.hpp"
#include "solver/geometry/shape_file.hpp"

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
  if (corners.size() < 3) return;
  all_corners.insert(all_corners.end(), corners.begin(), corners.end());
  sizes.push_back(corners.size());
}

Mesh Polygons::mesh() const {
  Mesh result;
  std::vector<Point> polygon;
  auto corner = all_corners.begin();
  for (const std::size_t size : sizes) {
    for (polygon.clear(); polygon.size() < size; ++corner) {
      if (*corner < 0 || *corner >= std::ssize(vertices))
        throw InputError(
            fmt::format("the file is damaged: a face names a vertex that is not among its {}", vertices.size()));
      polygon.push_back(vertices[*corner]);
    }
    for (const auto& [a, b, c] : triangulate(polygon)) result.add(polygon[a], polygon[b], polygon[c]);
  }
  return result;
}

Mesh parse_mesh(std::string_view bytes, const std::string& extension) {
  if (extension == ".stl") return checked(parse_any_stl(bytes));
  if (extension == ".obj") return checked(parse_obj(bytes));
  if (extension == ".ply") return checked(parse_ply(bytes));
  throw InputError(
      "a mesh's name must end in .stl, .obj or .ply, which .gz may follow; a list of points is of `type: polygon`, and "
      "an image of `type: voxels`");
}

Mesh read_mesh(const std::filesystem::path& file) { return parse_shape_file(file, parse_mesh); }

}  // namespace millrace
