// What a case asks to be written. docs/output.md describes the files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "kernels/diagnostics/frame_values.hpp"
#include "solver/case/body.hpp"
#include "solver/grid/grid.hpp"

namespace millrace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::int64_t no_step = std::numeric_limits<std::int64_t>::max();

enum class Precision : std::uint8_t { double_precision, single_precision };

constexpr std::array<const char*, 5> quantity_names{"velocity", "pressure", "vorticity", "q_criterion", "speed"};

enum class FrameFormat : std::uint8_t { hdf5, vtk };

struct FrameSettings {
  double every = 0;                    ///< 0: about 20 frames, at whichever steps pass their times
  std::int64_t every_steps = no_step;  ///< in place of that
  double start = 0;
  std::vector<Quantity> write;
  std::vector<int> scalars;  ///< by their place in the case
  Precision precision = Precision::single_precision;
  int coarsen = 1;
  bool is_staggered = false;  ///< the velocity stays on the faces, and the vorticity on the edges
  FrameFormat format = FrameFormat::hdf5;

  bool is_empty() const { return write.empty() && scalars.empty(); }
};

struct CheckpointSettings {
  double every_wall = never;
  double every = never;
  std::int64_t every_steps = no_step;
  int keep = 2;
};

struct Probe {
  std::string name;
  Point position;
};

struct Slice {
  std::string name;
  int axis;
  double position;
  FrameSettings frames;
};

struct Monitor {
  enum class Kind : std::uint8_t { mean, integral, min, max };
  static constexpr std::array<const char*, 4> kind_names{"mean", "integral", "min", "max"};

  std::string name;
  Kind kind = Kind::mean;
  Expression value;
  // With neither of these two, it is over a volume.
  int boundary = -1;  ///< see Problem::boundary_name()
  int axis = -1;      ///< across a plane
  double position = 0;
  // What it keeps within.
  std::array<Interval, 3> ranges{{{-never, never}, {-never, never}, {-never, never}}};
  int zone = -1;
};

struct AverageSettings {
  double start = 0;
  std::array<bool, 3> over{};
  std::int64_t every_steps = 1;
  bool surfaces = false;

  bool operator==(const AverageSettings&) const = default;

  /// The axis that the device sums along, or -1. The host takes the others when it writes.
  int summed_axis(int dimensions) const {
    if (dimensions == 2) return -1;
    if (over[2]) return 2;
    return over[1] ? 1 : -1;
  }
  /// What that leaves of some cells.
  Block summed(Block cells, int dimensions) const {
    if (const int axis = summed_axis(dimensions); axis >= 0) {
      cells.first[axis] = 0;
      cells.extent[axis] = 1;
    }
    return cells;
  }
  Int3 summed_cells(const Grid& grid) const { return summed({{}, grid.cells()}, grid.dimensions()).extent; }
};

/// Besides the start and the end. The steps land on them.
struct OutputTimes {
  double every = 0;  ///< 0: at no interval
  std::vector<double> times;
};

struct SpectrumSettings {
  std::string name;
  std::array<bool, 3> over{};
  OutputTimes when;
};

struct OutputSettings {
  std::filesystem::path directory;
  std::int64_t history_every = 1;
  FrameSettings frames;
  CheckpointSettings checkpoints;
  std::vector<Probe> probes;
  std::vector<Slice> slices;
  std::vector<Total> totals;
  std::vector<Monitor> monitors;
  std::vector<SpectrumSettings> spectra;
  std::vector<OutputTimes> particles;  ///< for each of the problem's clouds
  std::optional<AverageSettings> averages;
  bool picture = true;  ///< of the last state

  bool monitors_pressure() const {
    return std::ranges::any_of(monitors, [](const Monitor& one) { return one.value.uses(FlowValue::pressure); });
  }
  bool has_surface_means() const { return averages && averages->surfaces; }
};

}  // namespace millrace
