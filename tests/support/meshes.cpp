#include "tests/support/meshes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace millrace::test {
namespace {

template <class Value>
void append_bytes(std::string& bytes, Value value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

Mesh cube_mesh(const Bounds& bounds, int divisions) {
  Mesh mesh;
  for_each_index({divisions, divisions, 6}, [&](Int3 at) {
    const int normal = at[2] / 2;
    const int high = at[2] % 2;
    const auto corner = [&](int i, int j) {
      const Int3 steps = along(normal, high * divisions) + along((normal + 2 - high) % 3, at[0] + i) +
                         along((normal + 1 + high) % 3, at[1] + j);
      Point point{};
      for (int d = 0; d < 3; ++d)
        point[d] = std::lerp(bounds.low[d], bounds.high[d], static_cast<double>(steps[d]) / divisions);
      return point;
    };
    mesh.add(corner(0, 0), corner(1, 0), corner(1, 1));
    mesh.add(corner(0, 0), corner(1, 1), corner(0, 1));
  });
  return mesh;
}

std::string text_stl(const Mesh& mesh) {
  std::string text = "solid a part\n";
  for (const auto& triangle : mesh.triangles) {
    text += " facet normal 0 0 0\n  outer loop\n";
    for (const int vertex : triangle) text += fmt::format("   vertex {:e}\n", fmt::join(mesh.vertices[vertex], " "));
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid a part\n";
}

std::string binary_stl(const Mesh& mesh, const std::string& header) {
  std::string bytes = fmt::format("{:80}", header);
  append_bytes(bytes, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const auto& triangle : mesh.triangles) {
    bytes.append(12, '\0');
    for (const int vertex : triangle) {
      for (const double coordinate : mesh.vertices[vertex]) append_bytes(bytes, static_cast<float>(coordinate));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string obj_text(const Mesh& mesh) {
  std::string text = "# a part\no part\n";
  for (const Point& vertex : mesh.vertices) text += fmt::format("v {}\n", fmt::join(vertex, " "));
  for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  return text;
}

std::string ply_text(const Mesh& mesh) {
  std::string text = fmt::format(
      "ply\nformat ascii 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      mesh.vertices.size(), mesh.triangles.size());
  for (const Point& vertex : mesh.vertices) text += fmt::format("{}\n", fmt::join(vertex, " "));
  for (const auto& triangle : mesh.triangles) text += fmt::format("3 {}\n", fmt::join(triangle, " "));
  return text;
}

std::string npy_bytes(const std::vector<int>& shape, const std::function<bool(Int3)>& is_solid) {
  std::string bytes = "\x93NUMPY";
  append_bytes(bytes, std::array<std::uint8_t, 4>{1, 0, 118, 0});
  bytes += fmt::format(
      "{:117}\n", fmt::format("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}), }}", fmt::join(shape, ", ")));
  Int3 count{1, 1, 1};
  std::ranges::reverse_copy(shape, count.begin());
  for_each_index(count, [&](Int3 at) { bytes += static_cast<char>(is_solid(at)); });
  return bytes;
}

}  // namespace millrace::test
