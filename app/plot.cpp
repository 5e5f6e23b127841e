#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "app/console.hpp"
#include "postprocess/plot/charts.hpp"
#include "postprocess/plot/field_picture.hpp"
#include "postprocess/plot/movie.hpp"
#include "postprocess/plot/scene_picture.hpp"
#include "postprocess/stored_particles.hpp"
#include "postprocess/vtk_files.hpp"
#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"
#include "solver/io/frame_series.hpp"

namespace millrace {
namespace {

Interval interval_from(const std::vector<double>& values, std::size_t first, const char* option) {
  const Interval interval{values.at(first), values.at(first + 1)};
  if (!(interval.low < interval.high) || !std::isfinite(interval.high - interval.low))
    throw InputError(fmt::format("{}: each pair must be finite and increase", option));
  return interval;
}

Cut choose_cut(const std::string& text, const Grid& grid) {
  if (text.empty()) return default_cut(grid);
  if (grid.dimensions() == 2) throw InputError("--slice: the frame is 2D");
  const int axis = lower_case(text)[0] - 'x';
  if (axis < 0 || axis > 2 || text.size() < 3 || text[1] != '=')
    throw InputError("--slice: expected a plane such as z=0.5, found '" + text + "'");
  return {axis, parse_expression(text.substr(2), {})()};
}

Window choose_window(const std::vector<double>& values, const Plane& plane) {
  if (values.empty()) return plane.default_window();
  Window window{};
  for (std::size_t d = 0; d < 2; ++d) {
    const Interval asked = interval_from(values, 2 * d, "--window");
    window[d] = {std::max(asked.low, plane.grid.axes[d].low()), std::min(asked.high, plane.grid.axes[d].high())};
    if (window[d].low >= window[d].high) throw InputError("--window lies outside the box");
  }
  return window;
}

/// In the run's own folder, or for a file in the working one.
fs::path default_output(const fs::path& source, const std::string& subject) {
  const std::string name = replaced(subject, "/", "_");
  return fs::is_directory(source) ? source / "plots" / name : fs::path(source.stem().string() + "_" + name);
}

Page page_for(const PlotArguments& arguments, const fs::path& path, const std::string& title) {
  if (path.has_parent_path()) make_directories(path.parent_path());
  return {path, arguments.title.value_or(title), arguments.pixels};
}

fs::path output_for(const PlotArguments& arguments, const std::string& subject) {
  return arguments.output.empty() ? default_output(arguments.path, subject + ".png") : fs::path(arguments.output);
}

fs::path plot_chart(const PlotArguments& arguments, Chart chart, const std::string& subject, const std::string& title) {
  chart.log_x = arguments.log.starts_with('x');
  chart.log_y = arguments.log.ends_with('y');
  if (!arguments.range.empty()) chart.range = interval_from(arguments.range, 0, "--range");
  if (chart.range && chart.log_y && chart.range->low <= 0) throw InputError("--range must be positive with --log y");
  const Page page = page_for(arguments, output_for(arguments, subject), title);
  draw_chart(chart, page);
  return page.path;
}

fs::path plot_table(const PlotArguments& arguments) {
  fs::path table = arguments.path;
  if (fs::is_directory(table)) table /= fs::exists(table / "sweep.csv") ? "sweep.csv" : "history.csv";
  Chart chart = table_chart(table, arguments.columns, arguments.against, arguments.from);
  if (!arguments.reference.empty()) add_reference(chart, arguments.reference);
  std::string title = fs::absolute(table).lexically_normal().parent_path().filename().string();
  if (const fs::path case_file = table.parent_path() / "case.yaml";
      table.filename() == "history.csv" && fs::exists(case_file)) {
    const Case setup = load_case(case_file);
    add_levels(chart, setup);
    title = setup.name;
  }
  return plot_chart(arguments, std::move(chart), fmt::format("{}", fmt::join(arguments.columns, "_")), title);
}

std::string name_of(const Scenery& scenery, const fs::path& file) {
  return scenery.setup ? scenery.setup->name : file.stem().string();
}

fs::path plot_line(const PlotArguments& arguments) {
  const fs::path file = last_state(arguments.path);
  const StoredFrame frame(file);
  Chart chart = line_chart(*frame, arguments.fields, arguments.line, arguments.reference);
  const std::string subject = "line_" + chart.curves.front().name;
  const std::string title =
      fmt::format("{}, {}, t = {:.5g}", name_of(Scenery(*frame), file), chart.title, frame->time());
  return plot_chart(arguments, std::move(chart), subject, title);
}

std::vector<fs::path> chosen_frames(const PlotArguments& arguments) {
  if (arguments.fields.size() > 1) throw InputError("--field: a picture in colour shows one field");
  if (!arguments.all_frames && arguments.movie.empty()) return {last_state(arguments.path)};
  for (const fs::path& folder : {fs::path(arguments.path) / "fields", fs::path(arguments.path)}) {
    if (std::vector<fs::path> frames = frames_in(folder); !frames.empty()) return frames;
  }
  throw InputError(
      fmt::format("{}: {} is no folder with frames", arguments.all_frames ? "--frames" : "--movie", arguments.path));
}

/// Has `draw` make one picture, numbered ones or those of a movie. Returns what to open.
fs::path write_pictures(const PlotArguments& arguments, std::size_t count, const std::string& subject,
                        const std::function<void(std::size_t, const fs::path&)>& draw) {
  Heartbeat heartbeat;
  const auto draw_and_tell = [&](std::size_t i, const fs::path& path) {
    heartbeat("pictures", i, count);
    draw(i, path);
  };
  if (!arguments.movie.empty()) {
    write_movie(arguments.movie, count, arguments.frames_per_second, draw_and_tell);
    return arguments.movie;
  }
  fs::path target = output_for(arguments, subject);
  const bool is_numbered_in_place = arguments.all_frames && !arguments.output.empty() && target.has_extension();
  if (arguments.all_frames && !is_numbered_in_place) target.replace_extension();
  for (std::size_t i = 0; i < count; ++i) {
    fs::path path = arguments.all_frames ? target / fmt::format("{:06}.png", i) : target;
    if (is_numbered_in_place)
      path = fs::path(target).replace_filename(
          fmt::format("{}_{:06}{}", target.stem().string(), i, target.extension().string()));
    draw_and_tell(i, path);
  }
  return is_numbered_in_place ? fs::absolute(target).parent_path() : target;
}

void settle_colours(const PlotArguments& arguments, ColourScale& colours) {
  colours.settle();
  if (!arguments.range.empty()) colours.range = interval_from(arguments.range, 0, "--range");
}

std::string usual_field(const FrameFile& frame) {
  return frame.has_field("velocity") ? "speed" : frame.field_names().back();
}

/// All frames share one window and one scale of colours.
fs::path plot_planes(const PlotArguments& arguments) {
  if (!arguments.isosurfaces.empty()) throw InputError("--isosurface needs --view 3d");
  const std::vector<fs::path> files = chosen_frames(arguments);
  const StoredFrame last(files.back());
  const Grid& grid = last->grid();
  const std::string field = arguments.fields.empty() ? usual_field(*last) : arguments.fields[0];
  const Cut cut = choose_cut(arguments.slice, grid);
  const Window window = choose_window(arguments.window, Plane(*last, field, cut, false));
  ColourScale colours;
  for (const fs::path& file : files) colours.include(Plane(*StoredFrame(file), field, cut, false), window);
  settle_colours(arguments, colours);

  const Scenery scenery(*last);
  const StoredParticles particles(arguments.path);
  const auto is_off_the_plane = [&](const Point& point) {
    if (grid.dimensions() == 2) return false;
    const Axis& axis = grid.axes[cut.axis];
    return std::abs(point[cut.axis] - cut.position) > axis.width(axis.cell_at(cut.position));
  };
  return write_pictures(arguments, files.size(), field, [&](std::size_t i, const fs::path& path) {
    const StoredFrame frame(files[i]);
    Plane plane(*frame, field, cut, arguments.streamlines);
    plane.particles = particles.positions(plane.time);
    std::erase_if(plane.particles, is_off_the_plane);
    const std::string title = describe_plane(name_of(scenery, files[i]), plane, grid.dimensions());
    std::optional<Scenery> moved;
    if (scenery.has_motion()) moved.emplace(*frame);
    draw_plane(plane, window, colours, (moved ? *moved : scenery).bodies, page_for(arguments, path, title));
  });
}

/// All frames share one camera and one scale of colours.
fs::path plot_scenes(const PlotArguments& arguments) {
  if (!has_vtk()) throw InputError("this build has no VTK, which --view 3d needs");
  if (!arguments.slice.empty() || !arguments.window.empty()) throw InputError("--view 3d takes no --slice or --window");
  const Camera camera = arguments.camera.empty() ? Camera() : Camera{arguments.camera[0], arguments.camera[1]};
  if (!std::isfinite(camera.azimuth) || !(std::abs(camera.elevation) < 90))
    throw InputError("--camera: the elevation must lie between -90 and 90 degrees, and the azimuth be finite");
  const std::vector<fs::path> files = chosen_frames(arguments);
  const StoredFrame last(files.back());
  if (last->grid().dimensions() == 2) throw InputError("--view 3d: the frame is 2D");
  const std::string usual = last->has_field("solid") && last->has_field("pressure") ? "pressure" : usual_field(*last);
  const SceneSettings settings{arguments.fields.empty() ? usual : arguments.fields[0],
                               parse_isosurfaces(arguments.isosurfaces),
                               arguments.streamlines || (arguments.isosurfaces.empty() && !last->has_field("solid"))};
  const Scenery scenery(*last);
  const StoredParticles particles(arguments.path);
  const auto scene_of = [&](const FrameFile& frame) {
    std::optional<Scenery> moved;
    if (scenery.has_motion()) moved.emplace(frame);
    return Scene(frame, moved ? *moved : scenery, settings, particles.positions(frame.time()));
  };
  ColourScale colours;
  Bounds shown;
  Scene scene;
  Heartbeat heartbeat;
  for (std::size_t i = 0; i < files.size(); ++i) {
    heartbeat("frames measured", i, files.size());
    scene = scene_of(*StoredFrame(files[i]));
    for (const Point& corner : {scene.bounds.low, scene.bounds.high}) shown.include(corner);
    for (const ScenePart& part : scene.parts) colours.include(part.values);
  }
  settle_colours(arguments, colours);
  return write_pictures(arguments, files.size(), settings.field + "_3d", [&](std::size_t i, const fs::path& path) {
    const StoredFrame frame(files[i]);
    if (files.size() > 1) scene = scene_of(*frame);
    const std::string title = fmt::format("{}, t = {:.5g}", name_of(scenery, files[i]), frame->time());
    draw_scene(scene, shown, camera, colours, settings.field, page_for(arguments, path, title));
  });
}

}  // namespace

int plot_command(const PlotArguments& arguments) {
  if (!fs::exists(arguments.path)) throw InputError("there is no file or folder " + arguments.path);
  const bool is_table = !arguments.columns.empty();
  const bool is_line = !arguments.line.empty() || !arguments.reference.empty();
  if (!is_table && lower_case(fs::path(arguments.path).extension().string()) == ".csv")
    throw InputError("name the table's columns with --history");
  if (!is_table && !is_line && !arguments.log.empty()) throw InputError("--log needs --history or --line");
  const auto plot_frames = lower_case(arguments.view) == "3d" ? plot_scenes : plot_planes;
  const auto plot = is_line ? plot_line : plot_frames;
  fmt::print("{}\n", (is_table ? plot_table : plot)(arguments).string());
  return exit_code::success;
}

}  // namespace millrace
