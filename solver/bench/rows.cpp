#include "solver/bench/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace millrace {
namespace {

/// `faces` has a letter for each axis: periodic, walls, walls with a lid, inflow and outflow, or inflow and a pressure
/// (given). A capital also stretches the axis. The first axis is 2 pi long, and the mean cell is a cube.
BenchRow make_row(const std::string& name, const std::vector<int>& cells, const std::string& faces,
                  bool single = false) {
  const std::map<char, const char*> kinds{
      {'p', "periodic"}, {'w', "wall"}, {'l', "wall"}, {'o', "outflow"}, {'g', "pressure"}};
  const bool flat = cells.size() == 2;
  const auto vector = [&](std::size_t axis) {
    std::vector<int> unit(cells.size());
    unit[axis] = 1;
    return fmt::format("[{}]", fmt::join(unit, ", "));
  };
  std::string domain;
  std::string boundaries;
  for (std::size_t d = 0; d < cells.size(); ++d) {
    const char* axis = axis_names.at(d);
    const bool stretched = faces[d] < 'a';
    const char kind = stretched ? static_cast<char>(faces[d] - 'A' + 'a') : faces[d];
    domain += fmt::format("  {}: {{range: [0, 2*pi*{}/{}], cells: {}{}}}\n", axis, cells[d], cells[0], cells[d],
                          stretched ? ", stretch: {tanh: 1.2}" : "");
    boundaries += fmt::format("  {}: {}\n", axis, kinds.at(kind));
    if (kind == 'l')
      boundaries += fmt::format("  {}_max: {{type: wall, velocity: {}}}\n", axis, vector(d == 0 ? 1 : 0));
    if (kind == 'o' || kind == 'g')
      boundaries += fmt::format("  {}_min: {{type: inflow, velocity: {}}}\n", axis, vector(d));
  }
  const char* vortex =
      flat ? "[sin(x)*cos(y), -cos(x)*sin(y) + 0.1*sin(2*x)]" : "[sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0]";
  // The steady test is on, and never met.
  return {name, fmt::format("domain:\n{}fluid: {{viscosity: 1/1600}}\nboundaries:\n{}initial: {{velocity: {}}}\n"
                            "time: {{end: 1e9, steady: 1e-30}}\nsolver: {{precision: {}}}\n",
                            domain, boundaries, vortex, single ? "single" : "double")};
}

/// The periodic box of 256^3 cells with one more section.
BenchRow box_with(const std::string& name, const std::string& section) {
  BenchRow row = make_row(name + "_256x256x256", {256, 256, 256}, "ppp");
  row.yaml += section + "\n";
  return row;
}

/// A periodic box, divided along z.
BenchRow one_rank_of(int ranks, int side, int layers) {
  BenchRow row =
      make_row(fmt::format("rank_of_{0}_{1}x{1}x{2}", ranks, side, layers), {side, side, ranks * layers}, "ppp");
  row.ranks = ranks;
  return row;
}

/// With the force and the drag of configs/kolmogorov.yaml.
BenchRow kolmogorov(int n, bool single = false) {
  BenchRow row = make_row(fmt::format("kolmogorov_{0}x{0}{1}", n, single ? "_single" : ""), {n, n}, "pp", single);
  row.yaml += "forcing: {acceleration: [sin(4*y), 0], drag: 0.1}\n";
  return row;
}

/// configs/channel.yaml, while it gathers its averages.
const char* const channel = R"(domain:
  x: {range: [0, 4*pi], cells: 256}
  y: {range: [-1, 1], cells: 160, stretch: {tanh: 1.8}}
  z: {range: [0, 4*pi/3], cells: 256}
fluid: {viscosity: 1/2793}
boundaries: {x: periodic, y: wall, z: periodic}
initial: {velocity: [1.25*(1 - y^4), 0, 0], noise: {amplitude: 0.2, wavelength: 1}}
forcing: {bulk_velocity: {x: 1}}
time: {end: 1e9, diffusion: implicit}
output: {averages: {over: [x, z], every_steps: 20}}
)";

/// configs/heated_cavity.yaml, without its end.
const char* const heated_cavity = R"(domain:
  x: {range: [0, 1], cells: 128, stretch: {tanh: 1}}
  y: {range: [0, 1], cells: 128, stretch: {tanh: 1}}
fluid: {viscosity: 0.71}
boundaries: {x: wall, y: wall}
scalars:
  temperature:
    {diffusivity: 1, initial: 0.5 - x, buoyancy: [0, 0.71e5], boundaries: {x_min: {value: 0.5}, x_max: {value: -0.5}}}
time: {end: 1e9, steady: 1e-30}
)";

/// At the Reynolds number of configs/channel.yaml, between a warm wall and a cold one.
const char* const heated_channel = R"(domain:
  x: {range: [0, 4*pi], cells: 256}
  y: {range: [-1, 1], cells: 256, stretch: {tanh: 2}}
  z: {range: [0, 4*pi/3], cells: 256}
fluid: {viscosity: 1/2793}
boundaries: {x: periodic, y: wall, z: periodic}
initial: {velocity: [1.5*(1 - y^2), 0, 0], noise: {amplitude: 0.1, wavelength: 1}}
forcing: {bulk_velocity: {x: 1}}
scalars:
  temperature: {diffusivity: 1/2793/0.71, initial: -y, boundaries: {y_min: {value: 1}, y_max: {value: -1}}}
time: {end: 1e9, diffusion: implicit}
)";

// The rows with bodies run to their ends, since the number of iterations changes as the flow develops.

/// A ball or a disc of unit diameter in a stream, at Re 300.
BenchRow ball_in_stream(const std::string& name, const std::vector<std::string>& axes, double end,
                        const std::string& more = "") {
  const bool is_flat = axes.size() == 2;
  std::string domain;
  for (std::size_t d = 0; d < axes.size(); ++d) domain += fmt::format("  {}: {{{}}}\n", axis_names.at(d), axes[d]);
  return {name, fmt::format("domain:\n{0}fluid: {{viscosity: 1/300}}\n"
                            "boundaries: {{x_min: {{type: inflow, velocity: [1, 0{1}]}}, x_max: outflow, y: slip{2}}}\n"
                            "initial: {{velocity: [1, 0{1}]}}\n"
                            "bodies: {{ball: {{type: sphere, center: [0, 0{1}], radius: 0.5}}}}\n"
                            "time: {{end: {3}}}\n{4}",
                            domain, is_flat ? "" : ", 0", is_flat ? "" : ", z: slip", end, more)};
}

BenchRow large_sphere(bool is_stretched) {
  const std::string single = "solver: {precision: single}\n";
  if (!is_stretched) {
    const std::string across = "range: [-2, 2], cells: 192";
    return ball_in_stream("sphere_512x192x192_single", {"range: [-2, 26/3], cells: 512", across, across}, 4, single);
  }
  const std::string across = "range: [-2, 2], cells: 192, stretch: {tanh: 0.5}";
  return ball_in_stream("sphere_stretched_vreman_single",
                        {"range: [-2, 26/3], cells: 512, stretch: {tanh: 0.5, toward: min}", across, across}, 4,
                        single + "turbulence: {model: vreman}\n");
}

/// To set beside the stretched one, whose walls are resolved.
BenchRow modelled_sphere() {
  std::string yaml = large_sphere(true).yaml;
  return {"sphere_stretched_modelled_single", yaml.insert(yaml.rfind('}'), ", walls: modelled")};
}

/// To set beside the one at rest.
BenchRow moving_sphere() {
  std::string yaml = large_sphere(false).yaml;
  const std::string radius = "radius: 0.5";
  return {"sphere_moving_single",
          yaml.insert(yaml.find(radius) + radius.size(), ", motion: {translate: [0, 0.2*sin(2*t), 0]}")};
}

/// They settle through ten million cells, with 16 to a diameter.
BenchRow free_spheres(int count) {
  std::string bodies;
  for (int i = 0; i < count; ++i) {
    const int layer = i / 25;
    bodies += fmt::format(
        "  ball{}: {{type: sphere, center: [{}, {}, {}], radius: 0.5, motion: {{free: all, density: 2, gravity: [0, 0, "
        "-1]}}}}\n",
        i, 1 + 2.4 * (i % 5), 1 + 2.4 * (i / 5 % 5) + 0.1 * (i % 3), 4 + 3 * layer + 0.2 * (i % 7));
  }
  return {fmt::format("free_spheres_{}_single", count), R"(domain:
  x: {range: [0, 12], cells: 192}
  y: {range: [0, 12], cells: 192}
  z: {range: [0, 17], cells: 272}
fluid: {viscosity: 1/100}
boundaries: {x: periodic, y: periodic, z: wall}
time: {end: 3}
solver: {precision: single}
bodies:
)" + bodies};
}

/// Ten million cells in a duct.
BenchRow large_duct(const std::string& name, const std::string& more) {
  using namespace std::string_literals;
  return {"duct_384x160x160" + name, R"(domain:
  x: {range: [0, 2.4], cells: 384}
  y: {range: [0, 1], cells: 160}
  z: {range: [0, 1], cells: 160}
fluid: {viscosity: 1/2000}
boundaries: {x_min: {type: inflow, velocity: [1, 0, 0]}, x_max: outflow, y: wall, z: wall}
initial: {velocity: [1, 0, 0]}
)" + (more.starts_with("bodies") ? "time: {end: 0.15}\n"s : "time: {end: 1e9}\n"s) +
                                         more};
}

const char* const zones_and_monitors = R"(zones:
  filter: {type: box, min: [0.5, 0, 0], max: [0.6, 1, 1], resistance: {linear: 400, quadratic: 30}}
  fan: {type: cylinder, center: [1.5, 0.5, 0.5], axis: x, radius: 0.4, length: 0.1, fan: {curve: [[0, 1], [2, 0]]}}
output:
  monitors:
    enstrophy: {mean: vorticity^2/2}
    peak: {max: speed}
    swirl: {mean: v^2 + w^2}
    near: {mean: speed, within: {x: [1, 2]}}
    through: {mean: u, within: fan}
    before: {mean: p, at: {x: 0.4}}
    behind: {mean: p, at: {x: 0.7}}
    throat: {integral: u, at: {x: 2}, within: {y: [0, 0.5]}}
    shear: {mean: ddy(u), at: y_min}
    backflow: {min: u, at: x_max}
)";

/// A block of a twentieth of the duct's volume.
std::string hot_block(const std::string& heat) {
  return "bodies: {block: {type: box, min: [0.8, 0.25, 0.25], max: [1.28, 0.75, 0.75]}}\n"
         "scalars: {T: {conductivity: 1e-3, heat_capacity: 1, " +
         heat + "}}\n";
}

/// configs/aerofoil.yaml, for a tenth of its time.
const char* const aerofoil = R"(domain:
  x: {range: [-8, 12], refine: {range: [-0.1, 1.5], spacing: 1/128, growth: 1.04}}
  y: {range: [-8, 8], refine: {range: [-0.25, 0.2], spacing: 1/128, growth: 1.06}}
fluid: {viscosity: 1/1000}
boundaries: {x_min: {type: inflow, velocity: [1, 0]}, x_max: outflow, y: slip}
initial: {velocity: [1, 0]}
bodies: {wing: {type: naca, code: "2412", chord: 1, rotate: {degrees: -8, about: [0.25, 0]}}}
time: {end: 2}
)";

/// configs/pipe_bend.yaml, while its flow develops.
const char* const pipe_bend = R"yaml(domain:
  x: {range: [-1, 2.125], cells: 100}
  y: {range: [-3, 2.125], cells: 164}
  z: {range: [-0.625, 0.625], cells: 40}
fluid: {viscosity: 1/200}
boundaries:
  x_min: {type: inflow, velocity: ["max(0, 2 - 8*((y - 1.5)^2 + z^2))", 0, 0]}
  x_max: wall
  y_min: outflow
  y_max: wall
  z: wall
bodies: {pipe: {type: implicit, expression: "hypot(hypot(max(x, 0), max(y, 0)) - 1.5, z) - 0.5", invert: true}}
time: {end: 3}
)yaml";

/// To its steady state, at Re 400 to 1030.
const char* const swept_cavity = R"(parameters: {k: 0}
domain:
  x: {range: [0, 1], cells: 128}
  y: {range: [0, 1], cells: 128}
fluid: {viscosity: 1/(400 + 10*k)}
boundaries: {x: wall, y_min: wall, y_max: {type: wall, velocity: [1, 0]}}
time: {end: 200, steady: 1e-5}
output: {fields: {write: []}}
)";

/// The cylinder below with 10 cells to a diameter, at Re 37 to 100.
const char* const swept_cylinder = R"(parameters: {k: 0}
domain:
  x: {range: [0, 2.2], cells: 220}
  y: {range: [0, 0.41], cells: 41}
fluid: {viscosity: 0.1/(37 + k)}
boundaries: {x_min: {type: inflow, velocity: [6*y*(0.41 - y)/0.41^2, 0]}, x_max: outflow, y: wall}
initial: {velocity: [6*y*(0.41 - y)/0.41^2, 0]}
bodies: {cylinder: {type: cylinder, center: [0.2, 0.2], radius: 0.05}}
time: {end: 3}
output: {fields: {write: []}}
)";

/// Case 2D-2 of Schäfer & Turek, with 40 cells to a diameter everywhere.
const char* const cylinder = R"(domain:
  x: {range: [0, 2.2], cells: 880}
  y: {range: [0, 0.41], cells: 164}
fluid: {viscosity: 0.001}
boundaries: {x_min: {type: inflow, velocity: [6*y*(0.41 - y)/0.41^2, 0]}, x_max: outflow, y: wall}
bodies: {cylinder: {type: cylinder, center: [0.2, 0.2], radius: 0.05}}
time: {end: 10}
)";

/// Five runs, with a pulsating inflow.
const char* const serpentine = R"yaml(domain:
  x: {range: [0, 1], cells: 512}
  y: {range: [0, 1], cells: 512}
fluid: {viscosity: 1/2000}
boundaries:
  x_min: {type: inflow, velocity: ["max(0, 150*y*(0.19 - y))*(1 + 0.5*sin(20*t))", 0]}
  x_max: outflow
  y: wall
bodies:
  first: {type: box, min: [-1, 0.19], max: [0.8, 0.21]}
  second: {type: box, min: [0.2, 0.39], max: [2, 0.41]}
  third: {type: box, min: [-1, 0.59], max: [0.8, 0.61]}
  fourth: {type: box, min: [0.2, 0.79], max: [2, 0.81]}
  end: {type: box, min: [0.98, -1], max: [2, 0.8]}
time: {end: 0.35}
output: {history: {every_steps: 1}}
)yaml";

}  // namespace

std::vector<BenchRow> table_rows() {
  return {make_row("periodic_128x128", {128, 128}, "pp"),
          make_row("periodic_256x256", {256, 256}, "pp"),
          make_row("periodic_384x384", {384, 384}, "pp"),
          make_row("periodic_512x512", {512, 512}, "pp"),
          make_row("periodic_1024x1024", {1024, 1024}, "pp"),
          make_row("periodic_64x64x64", {64, 64, 64}, "ppp"),
          make_row("periodic_96x96x96", {96, 96, 96}, "ppp"),
          make_row("periodic_128x128x128", {128, 128, 128}, "ppp"),
          make_row("periodic_192x192x192", {192, 192, 192}, "ppp"),
          make_row("periodic_256x256x256", {256, 256, 256}, "ppp"),
          make_row("periodic_256x256x256_single", {256, 256, 256}, "ppp", true),
          make_row("periodic_320x320x320", {320, 320, 320}, "ppp"),
          make_row("periodic_384x384x384", {384, 384, 384}, "ppp"),
          make_row("periodic_512x512x512", {512, 512, 512}, "ppp"),
          make_row("periodic_512x512x512_single", {512, 512, 512}, "ppp", true),
          kolmogorov(128),
          kolmogorov(256),
          kolmogorov(1024),
          kolmogorov(2048, true),
          box_with("forced", "forcing: {acceleration: [0.1*sin(x)*cos(y)*cos(z), -0.1*cos(x)*sin(y)*cos(z), 0]}"),
          box_with("forced_unfactored",
                   "forcing: {acceleration: [0.1*sin(x + y + z), 0.1*sin(x - y + z), 0.1*sin(x + y - z)]}"),
          box_with("bulk", "forcing: {bulk_velocity: {x: 1}}"),
          box_with("buoyant", "scalars: {heat: {diffusivity: 1/1600, initial: sin(x + z), buoyancy: [0, 0, 1]}}"),
          box_with("vreman", "turbulence: {model: vreman}"),
          box_with("particles", "particles: {dust: {count: 1e6, response_time: 0.1}}"),
          one_rank_of(8, 256, 256),
          one_rank_of(8, 1024, 128),
          one_rank_of(64, 2048, 32),
          make_row("open_512x192x192_single", {512, 192, 192}, "oww", true),
          large_duct("", ""),
          large_duct("_zones", zones_and_monitors),
          make_row("cavity_128x128", {128, 128}, "wl"),
          make_row("cavity_128x128_stretched", {128, 128}, "WL"),
          {"heated_cavity_128x128", heated_cavity},
          make_row("cavity_192x192_stretched", {192, 192}, "WL"),
          make_row("channel_440x82_open", {440, 82}, "ow"),
          make_row("channel_256x256x256_walls_x", {256, 256, 256}, "Wpp"),
          make_row("channel_256x256x256_walls_y", {256, 256, 256}, "pWp"),
          make_row("channel_256x256x256_walls_z", {256, 256, 256}, "ppW"),
          make_row("cavity_128x128x128", {128, 128, 128}, "wlw"),
          make_row("cavity_256x256x256", {256, 256, 256}, "wlw"),
          make_row("duct_250x180x131_stretched", {250, 180, 131}, "OWW"),
          {"channel_256x160x256_implicit", channel},
          {"channel_256x256x256_heated_implicit", heated_channel},
          large_sphere(false),
          moving_sphere(),
          free_spheres(1),
          free_spheres(100),
          large_sphere(true),
          modelled_sphere(),
          large_duct("_hot_block", hot_block("boundaries: {x_min: {value: 0}, block: {value: 1}}")),
          large_duct("_conducting_block",
                     hot_block("boundaries: {x_min: {value: 0}}, solids: {block: {conductivity: 10, power: 0.1}}")),
          ball_in_stream("sphere_128x64x64",
                         {"range: [-2, 6], cells: 128", "range: [-2, 2], cells: 64", "range: [-2, 2], cells: 64"}, 4),
          ball_in_stream("disc_256x96", {"range: [-4, 12], cells: 256", "range: [-3, 3], cells: 96"}, 40),
          {"aerofoil", aerofoil},
          {"pipe_bend", pipe_bend},
          {"cylinder_880x164", cylinder},
          {"serpentine_512x512", serpentine}};
}

std::vector<SweepRow> sweep_rows() {
  return {{{"sweep_64_cavities_128x128", swept_cavity}, "parameters.k=0..63"},
          {{"sweep_64_cylinders_220x41", swept_cylinder}, "parameters.k=0..63"}};
}

std::vector<BenchRow> scan_rows() {
  const std::vector<std::pair<std::vector<int>, std::string>> cases{
      {{127, 127, 127}, "ppp"}, {{129, 129, 129}, "wlw"}, {{131, 131, 131}, "GWW"}, {{131, 137, 139}, "PPP"},
      {{130, 130, 130}, "ooo"}, {{192, 192, 192}, "ppp"}, {{251, 241, 239}, "WLW"}, {{257, 257, 257}, "gpw"},
      {{384, 128, 192}, "pWp"}, {{512, 128, 64}, "owp"},  {{401, 397, 389}, "OWP"}, {{2003, 37, 31}, "Oww"},
      {{33, 33, 2049}, "ppW"},  {{1021, 509, 5}, "wlp"},  {{2, 1024, 1024}, "pwl"}, {{1000, 1000, 3}, "ppp"},
      {{17, 359, 353}, "WOp"},  {{20000, 11, 10}, "oww"}, {{640, 600, 96}, "ppW"},  {{768, 768, 64}, "ppW"}};
  std::vector<BenchRow> rows;
  rows.reserve(cases.size());
  for (const auto& [cells, faces] : cases)
    rows.push_back(make_row(fmt::format("{}_{}", fmt::join(cells, "x"), faces), cells, faces));
  return rows;
}

}  // namespace millrace
