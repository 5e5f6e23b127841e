// A mesh that is accepted must survive its mending.
#include "solver/geometry/mend.hpp"
#include "tests/fuzz/fuzz.hpp"

void millrace::fuzz(std::string_view bytes) {
  Mesh mesh = parse_mesh(bytes, bytes.starts_with("ply") ? ".ply" : (bytes.starts_with("v ") ? ".obj" : ".stl"));
  mend(mesh);
  for (const auto& triangle : mesh.triangles) {
    for (const int vertex : triangle) require(vertex >= 0 && vertex < std::ssize(mesh.vertices));
  }
}
