// Builds and runs cases for the tests, on the device that MILLRACE_TEST_DEVICE names.
#pragma once

#include <random>

#include "solver/run/run.hpp"
#include "solver/step/simulation.hpp"

namespace millrace::test {

using Settings = std::vector<std::string>;

using millrace::operator+;  // NOLINT(misc-unused-using-decls): the two below would hide it
Settings operator+(Settings settings, const Settings& more);
Settings operator+(Settings settings, const std::string& one_more);
/// Along x and along y.
Settings cells(int n);

bool on_gpu();
MachineRequest test_machine();

extern const char* const cavity_yaml;
extern const char* const vortex_yaml;  ///< 3D and periodic

Case make_case(const std::string& yaml, const Settings& settings = {});

struct Solution {
  Case setup;
  Snapshot state;
  std::vector<History> rows;  ///< the first, the regular ones, and the last
  Status status;
  std::string step_name;
};

/// Runs the case in memory, `budget` steps a launch.
Solution solve(const Case& setup, const MachineRequest& machine = test_machine(), std::int64_t budget = 1000);

/// The same through a snapshot at that step, from which another simulation goes on.
Solution solve_with_resume(const Case& setup, std::int64_t step);

/// Over all scalars.
double scalar_difference(const Solution& a, const Solution& b);
/// Over all faces, those on the box included. NaN if there is one.
double velocity_difference(const Solution& a, const Solution& b);
/// As reported, relative to b's largest.
double pressure_difference(const Solution& a, const Solution& b);

/// The largest difference from exact expressions of x, y, z and t.
double velocity_error(const Solution& solution, const std::vector<std::string>& exact);
double pressure_error(const Solution& solution, const std::string& exact);

/// These two are of the first scalar.
double scalar_error(const Solution& solution, const std::string& exact);
double total(const Solution& solution);

struct Variety {
  std::vector<std::vector<int>> sizes;  ///< to choose from, for each axis
  bool open_faces = true;
  bool changing_faces = true;
  bool stretching = true;
};

/// A case with seeded random sizes, stretchings, faces and initial velocity. It takes a few steps of a fixed dt.
std::string random_case(unsigned seed, const Variety& variety);

/// The same, with pressure faces for its outflows if it would have several ways out, which no fused step takes.
std::string random_fusable_case(unsigned seed, const Variety& variety);

/// One to three seeded bodies of any kind, for a case from random_case(), as a setting.
std::string random_bodies(unsigned seed, const Grid& grid);

/// The values of the columns whose names hold `part`.
std::vector<double> columns_with(const History& row, const std::string& part);

double unconverged_solves(const Solution& solution);

/// A body's force and moment in a row of the history.
Loads loads_of(const History& row, int body = 0);

}  // namespace millrace::test
