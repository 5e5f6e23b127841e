// Triangle meshes: reading, welding and cutting them.
#pragma once

#include <filesystem>
#include <vector>

#include "solver/grid/point.hpp"

namespace millrace {

struct Mesh {
  std::vector<Point> vertices;
  std::vector<std::array<int, 3>> triangles;

  /// Shares no vertex with the others until the mesh is welded.
  void add(const Point& a, const Point& b, const Point& c) {
    const auto first = static_cast<int>(vertices.size());
    vertices.insert(vertices.end(), {a, b, c});
    triangles.push_back({first, first + 1, first + 2});
  }

  Bounds bounds() const;
};

/// STL, OBJ or PLY, which may be gzipped. Throws InputError.
Mesh read_mesh(const std::filesystem::path& file);
/// The extension is in lower case, with its dot.
Mesh parse_mesh(std::string_view bytes, const std::string& extension);

/// Triangles that cover a polygon, by the numbers of its corners, and that run the way it does.
std::vector<std::array<int, 3>> triangulate(const std::vector<Point>& polygon);

/// Merges equal vertices, and drops the triangles that this flattens or repeats. The others end sorted, each starting
/// from its least vertex.
void weld(Mesh& mesh);

/// The part of the surface inside the box, judging by the first `dimensions` axes.
Mesh clip(const Mesh& mesh, const Bounds& box, int dimensions);

/// The curve at a height, moved to z = 0. Each segment is a triangle that repeats its second vertex.
Mesh section(const Mesh& mesh, double z);

}  // namespace millrace
