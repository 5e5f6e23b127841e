// Mesh files as other programs write them.
#pragma once

#include <functional>

#include "solver/geometry/mesh.hpp"
#include "solver/grid/grid.hpp"

namespace millrace::test {

/// Each side is `divisions` squared pairs of triangles, facing outwards.
Mesh cube_mesh(const Bounds& bounds, int divisions = 1);

std::string text_stl(const Mesh& mesh);
std::string binary_stl(const Mesh& mesh, const std::string& header = "made for a test");
std::string obj_text(const Mesh& mesh);
std::string ply_text(const Mesh& mesh);
/// A NumPy array of bytes, with the axes (z, y, x) or (y, x).
std::string npy_bytes(const std::vector<int>& shape, const std::function<bool(Int3)>& is_solid);

}  // namespace millrace::test
