// The solver against exact solutions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {
namespace {

std::string yaml_vector(const std::vector<std::string>& items) {
  return fmt::format("[\"{}\"]", fmt::join(items, "\", \""));
}

/// A box whose faces all carry the exact velocity.
Case exact_box(const std::vector<std::string>& exact, int cells, double stretch, const Settings& settings) {
  std::string domain;
  std::string boundaries;
  for (std::size_t d = 0; d < exact.size(); ++d) {
    domain += fmt::format("  {}: {{range: [0.2, 1.7], cells: {}, stretch: {{tanh: {}}}}}\n", axis_names.at(d), cells,
                          stretch);
    boundaries += fmt::format("  {}: {{type: inflow, velocity: {}}}\n", axis_names.at(d), yaml_vector(exact));
  }
  return make_case(
      fmt::format("domain:\n{}boundaries:\n{}fluid: {{viscosity: 0.1}}\ninitial: {{velocity: {}}}\ntime: {{end: 0.3}}",
                  domain, boundaries, yaml_vector(exact)),
      settings);
}

/// A decaying vortex, carried along by a uniform stream.
std::vector<std::string> drifting_vortex() {
  return {"1 + sin(x - t)*cos(y - t/2)*exp(-0.2*t)", "0.5 - cos(x - t)*sin(y - t/2)*exp(-0.2*t)"};
}

double order(double coarse_error, double fine_error) { return std::log2(coarse_error / fine_error); }

/// Plane Poiseuille flow along one axis, between walls on the next.
struct Channel {
  int dimensions;
  int axis;
  bool forward;

  const char* along_name() const { return axis_names.at(axis); }
  const char* across_name() const { return axis_names.at((axis + 1) % dimensions); }

  std::vector<std::string> velocity() const {
    std::vector<std::string> exact(dimensions, "0");
    exact[axis] = fmt::format("{0}6*{1}*(1 - {1})", forward ? "" : "-", across_name());
    return exact;
  }

  Case setup(const std::string& inlet, const std::string& outlet) const {
    const std::string third = dimensions == 3 ? axis_names.at((axis + 2) % 3) : "";
    return make_case(fmt::format(R"(domain:
  {0}: {{range: [0, 3], cells: 15}}
  {1}: {{range: [0, 1], cells: 20}}
  {4}
fluid: {{density: 2, dynamic_viscosity: 0.2}}
boundaries:
  {0}_min: {2}
  {0}_max: {3}
  {1}: wall
  {5}
time: {{end: 500, steady: 1e-7}})",
                                 along_name(), across_name(), forward ? inlet : outlet, forward ? outlet : inlet,
                                 third.empty() ? "" : third + ": {range: [0, 1], cells: 3}",
                                 third.empty() ? "" : third + ": slip"));
  }

  /// The gradient is 12 times the dynamic viscosity.
  std::string pressure(double zero_at) const {
    return forward ? fmt::format("2.4*({} - {})", zero_at, along_name())
                   : fmt::format("2.4*({} - 3 + {})", zero_at, along_name());
  }
};

}  // namespace

TEST_CASE("Second order in space on a periodic grid, pressure included", "[flow][device]") {
  const double stretch = GENERATE(0.0, 0.8);
  const auto run = [&](int cells) {
    const std::string axis = fmt::format("{{range: [0, 2*pi], cells: {}, stretch: {{tanh: {}}}}}", cells, stretch);
    return solve(
        exact_box(drifting_vortex(), cells, 0,
                  {"domain.x=" + axis, "domain.y=" + axis, "boundaries={x: periodic, y: periodic}", "time.dt=0.004"}));
  };
  const Solution coarse = run(32);
  const Solution fine = run(64);
  const std::string pressure = "(cos(2*(x - t)) + cos(2*(y - t/2)))/4*exp(-0.4*t)";
  CAPTURE(stretch);
  CHECK_THAT(order(velocity_error(coarse, drifting_vortex()), velocity_error(fine, drifting_vortex())),
             WithinAbs(2, 0.15));
  CHECK_THAT(order(pressure_error(coarse, pressure), pressure_error(fine, pressure)), WithinAbs(2, 0.15));
}

TEST_CASE("Second order in space with boundary values that change in time", "[flow][device]") {
  const double stretch = GENERATE(0.0, 1.0);
  const std::vector<std::string> beltrami{"(sin(z) + cos(y))*exp(-0.1*t)", "(sin(x) + cos(z))*exp(-0.1*t)",
                                          "(sin(y) + cos(x))*exp(-0.1*t)"};
  const bool flat = GENERATE(true, false);
  const std::vector<std::string> exact = flat ? drifting_vortex() : beltrami;
  const auto error = [&](int cells) { return velocity_error(solve(exact_box(exact, cells, stretch, {})), exact); };
  CAPTURE(stretch, flat);
  CHECK_THAT(flat ? order(error(32), error(64)) : order(error(16), error(32)), WithinAbs(2, 0.25));
}

TEST_CASE("Third order in time", "[flow][device]") {
  const auto run = [](double dt) { return solve(make_case(vortex_yaml, {fmt::format("time.dt={}", dt)})); };
  const Solution converged = run(1.0 / 640);
  CHECK_THAT(order(velocity_difference(run(0.05), converged), velocity_difference(run(0.025), converged)),
             WithinAbs(3, 0.1));
}

TEST_CASE("Poiseuille flow along each axis, in both directions", "[flow][device]") {
  const auto [dimensions, axis] =
      GENERATE(std::pair{2, 0}, std::pair{2, 1}, std::pair{3, 0}, std::pair{3, 1}, std::pair{3, 2});
  const Channel channel{dimensions, axis, GENERATE(true, false)};
  const std::string inflow = fmt::format("{{type: inflow, velocity: {}}}", yaml_vector(channel.velocity()));
  const auto [inlet, outlet, zero_at] =
      GENERATE_COPY(std::tuple<std::string, std::string, double>{inflow, "outflow", 1.5},
                    std::tuple<std::string, std::string, double>{inflow, "{type: pressure, value: 2.4}", 4},
                    std::tuple<std::string, std::string, double>{"{type: pressure, value: 7.2}", "pressure", 3});
  CAPTURE(channel.dimensions, channel.axis, channel.forward, inlet, outlet);
  const Solution solution = solve(channel.setup(inlet, outlet));
  REQUIRE(solution.status == Status::steady);
  // Mirrored ghosts shift the parabola by u'' h^2 / 8 = 0.00375.
  CHECK(velocity_error(solution, channel.velocity()) < 0.004);
  CHECK(pressure_error(solution, channel.pressure(zero_at)) < 0.04);
}

TEST_CASE("An accelerating inflow raises the pressure by its acceleration", "[flow][device]") {
  const Solution solution = solve(
      make_case(cavity_yaml, {"boundaries={x_min: {type: inflow, velocity: [t^2, 0]}, x_max: pressure, y: slip}"}));
  CHECK(velocity_error(solution, {"1", "0"}) < 1e-12);
  CHECK(pressure_error(solution, "2*(1 - x)") < 1e-9);
}

TEST_CASE("A small net flux is taken evenly from the inflows", "[flow][device]") {
  const Solution solution = solve(make_case(
      cavity_yaml,
      {"boundaries={x_min: {type: inflow, velocity: [1.004, 0]}, x_max: {type: inflow, velocity: [1, 0]}, y: slip}"}));
  CHECK(velocity_error(solution, {"1.002", "0"}) < 1e-12);
}

TEST_CASE("Without viscosity, the energy drift vanishes with dt", "[flow][device]") {
  const Settings grid = GENERATE(
      Settings{},
      Settings{"domain.x.stretch={tanh: 1}", "domain.z.stretch={tanh: 1.2, toward: min}", "boundaries.z=slip"});
  const auto drift = [&](double dt) {
    Settings settings = grid;
    settings.insert(settings.end(), {"fluid.viscosity=0", fmt::format("time.dt={}", dt)});
    const Solution solution = solve(make_case(vortex_yaml, settings));
    return std::abs(solution.rows.back()["kinetic_energy"] / solution.rows.front()["kinetic_energy"] - 1);
  };
  CHECK(order(drift(0.02), drift(0.01)) > 2.8);
  CHECK(drift(0.001) < 1e-9);
}

TEST_CASE("The history's dissipation is the energy's decay, and its rate of change the velocity's", "[flow][device]") {
  const Settings settings{"domain.y.stretch={tanh: 1}", "boundaries={x: wall, y: wall, z: periodic}", "time.dt=1e-4",
                          "output.history.every_steps=1", "time.max_steps=4"};
  const Solution solution = solve(make_case(vortex_yaml, settings));
  const std::vector<History>& rows = solution.rows;
  CHECK_THAT((rows[1]["kinetic_energy"] - rows[3]["kinetic_energy"]) / 2e-4, WithinRel(rows[2]["dissipation"], 1e-6));
  Settings shorter = settings;
  shorter.emplace_back("time.max_steps=3");
  CHECK_THAT(velocity_difference(solution, solve(make_case(vortex_yaml, shorter))) / 1e-4,
             WithinRel(rows[4]["rate_of_change"], 1e-3));
}

}  // namespace millrace::test
