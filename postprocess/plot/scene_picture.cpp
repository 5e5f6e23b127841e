#include "postprocess/plot/scene_picture.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "postprocess/plot/child_program.hpp"
#include "postprocess/plot/colour_bar.hpp"
#include "postprocess/vtk_files.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

/// A surface that no fluid is near is grey.
void write_part(const fs::path& path, const ScenePart& part, const ColourScale& colours) {
  std::vector<std::uint8_t> bytes;
  for (std::size_t i = 0; i < part.mesh.vertices.size(); ++i) {
    Colour colour = part.plain;
    if (!part.values.empty()) colour = std::isnan(part.values[i]) ? Colour{0.5, 0.5, 0.5} : colours(part.values[i]);
    for (const double share : {colour.red, colour.green, colour.blue, part.plain.opacity})
      bytes.push_back(static_cast<std::uint8_t>(share * 255.99));
  }
  write_vtk_coloured(path, part.mesh, bytes);
}

Image read_rendered(const fs::path& path, int width, int height) {
  const std::string bytes = read_text(path);
  Image image{width, height, {}};
  for_each_index({width, height, 1}, [&](Int3 at) {
    const std::size_t first = 3 * (static_cast<std::size_t>(height - 1 - at[1]) * width + at[0]);
    const auto channel = [&](int i) { return std::uint32_t{static_cast<std::uint8_t>(bytes.at(first + i))}; };
    image.pixels.push_back(channel(0) << 16 | channel(1) << 8 | channel(2));
  });
  return image;
}

}  // namespace

fs::path renderer_path() { return fs::read_symlink("/proc/self/exe").replace_filename("millrace-render"); }

void draw_scene(const Scene& scene, const Bounds& shown, Camera camera, const ColourScale& colours,
                const std::string& label, const Page& page) {
  const fs::path renderer = renderer_path();
  if (!fs::exists(renderer))
    throw InputError("this build has no " + renderer.string() + ", which --view 3d needs; it comes with VTK");
  const std::unique_ptr<Canvas> canvas = open_canvas();

  const double turn = camera.azimuth * std::numbers::pi / 180;
  const double tilt = camera.elevation * std::numbers::pi / 180;
  const Point to_eye{std::cos(turn) * std::cos(tilt), std::sin(turn) * std::cos(tilt), std::sin(tilt)};
  const Point right{-std::sin(turn), std::cos(turn), 0};
  const auto reach_along = [&](const Point& direction) {
    double reach = 0;
    for (int d = 0; d < 3; ++d) reach += std::abs(direction[d]) * shown.size()[d] / 2;
    return 1.02 * reach;
  };
  const double half_width = reach_along(right);
  const double half_height = std::max(reach_along(cross(to_eye, right)), half_width / 3);
  const double aspect = std::max(1.0, half_width / half_height);
  const double height = std::min(260.0, 400 / aspect);
  const Rectangle box{4, 24, height * aspect, height};
  constexpr double margins = 70;
  const auto columns = static_cast<int>(page.pixels * box.width / (box.width + margins));
  const auto rows = static_cast<int>(columns / aspect);

  const ScratchFolder scratch;
  const fs::path image = scratch.path() / "image";
  std::vector<std::string> words{
      "xvfb-run",           "--auto-servernum",         renderer, image, fmt::to_string(columns),
      fmt::to_string(rows), fmt::to_string(half_height)};
  for (const Point& point : {shown.middle(), shown.middle() + 10 * norm(shown.size()) * to_eye}) {
    for (const double coordinate : point) words.push_back(fmt::to_string(coordinate));
  }
  for (const ScenePart& part : scene.parts)
    write_part(words.emplace_back(scratch.path() / fmt::format("{}.vtp", words.size())), part, colours);
  run_child_program(words, "xvfb, xauth and libgl1-mesa-dri");

  canvas->paint(read_rendered(image, columns, rows), box);
  canvas->write(page.title, {box.left + box.width / 2, box.top / 2}, {10});
  canvas->save(page.path, draw_colour_bar(*canvas, colours, label, box) + 6, box.bottom() + 8, page.pixels);
}

}  // namespace millrace
