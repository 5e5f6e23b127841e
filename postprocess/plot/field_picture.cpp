#include "postprocess/plot/field_picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "postprocess/plot/colour_bar.hpp"
#include "postprocess/plot/streamlines.hpp"

namespace millrace {
namespace {

constexpr Colour body_colour{0.45, 0.45, 0.45};

/// With `by_cells`, solid cells are filled whole.
Image shade(const Plane& plane, const Window& window, const ColourScale& colours, int width, int height,
            bool by_cells) {
  Image image{width, height, {}};
  image.pixels.reserve(static_cast<std::size_t>(width) * height);
  std::vector<Between> columns;
  columns.reserve(width);
  for (int i = 0; i < width; ++i)
    columns.emplace_back(plane.grid.axes[0], std::lerp(window[0].low, window[0].high, (i + 0.5) / width));
  const auto nearest = [](const Between& cells) { return cells.weight < 0.5 ? cells.low : cells.high; };
  for (int j = 0; j < height; ++j) {
    const Between row(plane.grid.axes[1], std::lerp(window[1].high, window[1].low, (j + 0.5) / height));
    for (const Between& column : columns) {
      const std::optional<double> value = interpolate(plane.values, plane.solid, column, row);
      const bool is_solid = by_cells && plane.solid[plane.values.index({nearest(column), nearest(row), 0})];
      image.pixels.push_back(to_pixel(value && !is_solid ? colours(*value) : body_colour));
    }
  }
  return image;
}

/// Their true shapes, as thin strips. A body that conducts the field gets only the ends of those, along both axes.
void draw_bodies(Canvas& canvas, const Axes& axes, const Plane& plane, const Window& window,
                 std::span<const PlacedBody> bodies, int rows) {
  const double rim = 1e-3 * (window[0].high - window[0].low);
  std::vector<Polyline> strips;
  const auto add_row = [&](const PlacedBody& body, bool is_outline, int d, int row) {
    const auto height = [&](double place) { return std::lerp(window[1 - d].low, window[1 - d].high, place / rows); };
    const auto add = [&](double low, double high) {
      Window strip;
      strip[d] = {std::max(low, window[d].low), std::min(high, window[d].high)};
      strip[1 - d] = {height(row), height(row + 1)};
      const Spot from = axes.spot(strip[0].low, strip[1].high);
      const Spot to = axes.spot(strip[0].high, strip[1].low);
      if (strip[d].low < strip[d].high)
        strips.push_back(Rectangle{from.x, from.y, to.x - from.x, to.y - from.y}.outline());
    };
    const Point point =
        plane.cut.position * unit_vector(plane.cut.axis) + height(row + 0.5) * unit_vector(plane.axes[1 - d]);
    for (const auto [low, high] : body.solid(plane.axes[d], point)) {
      add(low, is_outline ? low + rim : high);
      if (is_outline) add(high - rim, high);
    }
  };
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    const bool is_outline = !plane.conducts.empty() && plane.conducts[body];
    for_each_index({rows, is_outline ? 2 : 1, 1}, [&](Int3 at) { add_row(bodies[body], is_outline, at[1], at[0]); });
  }
  canvas.fill(strips, body_colour);
}

void draw_streamlines(Canvas& canvas, const std::vector<Polyline>& lines, Colour colour) {
  constexpr double arrow = 2.2;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Polyline& line = lines[i];
    canvas.stroke(line, {colour, 0.45});
    const std::size_t at = line.size() * (2 + i % 3) / 6;
    const Spot tip = line[at];
    const double length = std::hypot(line[at + 1].x - tip.x, line[at + 1].y - tip.y) / arrow;
    const Spot ahead{(line[at + 1].x - tip.x) / length, (line[at + 1].y - tip.y) / length};
    canvas.fill({{{tip.x + ahead.x, tip.y + ahead.y},
                  {tip.x - ahead.x + 0.6 * ahead.y, tip.y - ahead.y - 0.6 * ahead.x},
                  {tip.x - ahead.x - 0.6 * ahead.y, tip.y - ahead.y + 0.6 * ahead.x}}},
                colour);
  }
}

void draw_particles(Canvas& canvas, const Axes& axes, const Plane& plane, Colour colour) {
  constexpr double side = 1.2;
  std::vector<Polyline> dots;
  for (const Point& point : plane.particles) {
    const Spot spot = axes.spot(point[plane.axes[0]], point[plane.axes[1]]);
    dots.push_back(Rectangle{spot.x - side / 2, spot.y - side / 2, side, side}.outline());
  }
  canvas.fill(dots, colour);
}

}  // namespace

std::string describe_plane(const std::string& name, const Plane& plane, int dimensions) {
  const std::string place =
      dimensions == 3 ? fmt::format(", {} = {:.4g}", axis_names[plane.cut.axis], plane.cut.position) : "";
  return fmt::format("{}{}, t = {:.5g}", name, place, plane.time);
}

void draw_plane(const Plane& plane, const Window& window, const ColourScale& colours,
                std::span<const PlacedBody> bodies, const Page& page) {
  constexpr double most_slender = 8;  // beyond that, the short side is drawn out
  constexpr double widest = 400;
  constexpr double tallest = 260;
  constexpr double margins = 100;
  const double aspect =
      std::clamp((window[0].high - window[0].low) / (window[1].high - window[1].low), 1 / most_slender, most_slender);
  const double width = std::min(widest, tallest * aspect);
  const std::unique_ptr<Canvas> canvas = open_canvas();
  const Axes axes(*canvas, {window[0], axis_names[plane.axes[0]]}, {window[1], axis_names[plane.axes[1]]}, width,
                  width / aspect);

  const int columns = std::max(2, static_cast<int>(page.pixels * width / (width + margins)));
  const int rows = std::max(2, static_cast<int>(columns / aspect));
  canvas->paint(shade(plane, window, colours, columns, rows, bodies.empty()), axes.box());
  const Colour ink = colours.is_diverging() ? Colour{0.15, 0.15, 0.15} : Colour{1, 1, 1};
  if (!plane.velocity[0].values.empty()) draw_streamlines(*canvas, trace_streamlines(plane, window, axes.box()), ink);
  draw_bodies(*canvas, axes, plane, window, bodies, 2 * rows);
  canvas->clip(axes.box(), [&] { draw_particles(*canvas, axes, plane, ink); });
  axes.finish(page, draw_colour_bar(*canvas, colours, plane.name, axes.box()));
}

}  // namespace millrace
