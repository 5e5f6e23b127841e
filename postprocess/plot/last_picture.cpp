#include "postprocess/plot/last_picture.hpp"

#include <fmt/format.h>

#include "postprocess/plot/field_picture.hpp"
#include "postprocess/plot/scene_picture.hpp"
#include "solver/error.hpp"
#include "solver/io/moving_surfaces.hpp"
#include "solver/runtime/ranks.hpp"

namespace millrace {
namespace {

constexpr int last_picture_pixels = 1000;

void draw_slice(const fs::path& state, const Case& setup, const BodyGeometry* solid) {
  const FrameFile frame(state);
  const Grid& grid = frame.grid();
  const std::vector<Scalar>& scalars = setup.problem.scalars;
  Cut cut = default_cut(grid);
  if (grid.dimensions() == 3 && !setup.output.slices.empty()) {
    cut = {setup.output.slices[0].axis, setup.output.slices[0].position};
  } else if (grid.dimensions() == 3 && solid != nullptr && !solid->bodies[0].surface().triangles.empty()) {
    cut.position = solid->bodies[0].surface().bounds().middle()[cut.axis];
  }
  const Plane plane(frame, scalars.empty() ? "speed" : scalars[0].name, cut, grid.dimensions() == 2);
  const Window window = plane.default_window();
  ColourScale colours;
  colours.include(plane, window);
  colours.settle();
  const auto moved = setup.problem.has_motion() ? bodies_in(frame.file(), setup.problem) : std::vector<PlacedBody>();
  draw_plane(plane, window, colours, solid != nullptr && moved.empty() ? solid->bodies : moved,
             {fs::path(state).replace_extension(".png"), describe_plane(setup.name, plane, grid.dimensions()),
              last_picture_pixels});
}

void draw_bodies(const fs::path& state, const Case& setup) {
  const FrameFile frame(state);
  const std::string field = setup.problem.scalars.empty() ? "pressure" : setup.problem.scalars[0].name;
  const Scene scene(frame, Scenery(frame), {field, {}, true}, {});
  ColourScale colours;
  for (const ScenePart& part : scene.parts) colours.include(part.values);
  colours.settle();
  draw_scene(scene, scene.bounds, {}, colours, field,
             {fs::path(state).replace_extension(".png"), fmt::format("{}, t = {:.5g}", setup.name, frame.time()),
              last_picture_pixels});
}

}  // namespace

void draw_last_state(const fs::path& state, const Case& setup, const BodyGeometry* solid) {
  // The view takes another process, which a run under MPI must not start.
  const bool wants_view = setup.problem.grid.dimensions() == 3 && solid != nullptr && setup.output.slices.empty() &&
                          state.stem() == "final" && launched_ranks() == 1 && fs::exists(renderer_path());
  try {
    if (wants_view) return draw_bodies(state, setup);
  } catch (const MachineError&) {  // NOLINT(bugprone-empty-catch): without a virtual display, a slice must do
  }
  draw_slice(state, setup, solid);
}

}  // namespace millrace
