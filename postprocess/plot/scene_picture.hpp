// A scene as a picture, with its colour bar.
#pragma once

#include "postprocess/plot/axes.hpp"
#include "postprocess/plot/colours.hpp"
#include "postprocess/plot/scene.hpp"

namespace millrace {

/// Where the viewer stands, in degrees: about z from the x axis, and above the plane of x and y.
struct Camera {
  double azimuth = -120;
  double elevation = 25;
};

/// Beside this program, if the build has it.
fs::path renderer_path();

/// Fills the page with `shown`. It starts the renderer on a virtual display.
void draw_scene(const Scene& scene, const Bounds& shown, Camera camera, const ColourScale& colours,
                const std::string& label, const Page& page);

}  // namespace millrace
