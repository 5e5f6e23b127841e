// A case, validated and evaluated. docs/case-file.md describes each key.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <variant>

#include "kernels/faces.hpp"
#include "solver/case/body.hpp"
#include "solver/case/scalar.hpp"
#include "solver/grid/grid.hpp"

namespace millrace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::int64_t no_step = std::numeric_limits<std::int64_t>::max();

struct Face {
  FaceKind kind = FaceKind::periodic;
  VectorExpression velocity;  ///< of a wall or an inflow
  double pressure = 0;        ///< kinematic

  bool depends_on_time() const { return millrace::depends_on_time(velocity); }
  bool operator==(const Face&) const = default;
};

/// The equations to solve.
struct Problem {
  Grid grid;
  double viscosity = 0;  ///< kinematic
  double density = 1;
  std::array<Face, face_count> faces;
  VectorExpression initial_velocity;
  VectorExpression acceleration;
  Point rotation{};  ///< of the frame
  double drag = 0;
  std::vector<Body> bodies;
  std::vector<Scalar> scalars;

  /// Boundaries are numbered: the six faces, then the bodies.
  int boundary_count() const { return face_count + static_cast<int>(bodies.size()); }
  std::string boundary_name(int boundary) const {
    return boundary < face_count ? face_names.at(boundary) : bodies[boundary - face_count].name;
  }
  bool is_boundary(int boundary) const { return boundary >= face_count || faces[boundary].kind != FaceKind::periodic; }

  /// Whether an acceleration follows from the velocity or from a scalar.
  bool has_feedback() const {
    bool any = rotation != Point{} || drag != 0;
    for (const Scalar& scalar : scalars) any |= scalar.buoyancy != Point{};
    return any;
  }

  bool is_forced() const { return has_feedback() || !is_zero(acceleration); }

  bool is_periodic(int axis) const { return faces[face_of(axis, false)].kind == FaceKind::periodic; }

  bool has_face(FaceKind kind) const {
    for (int face = 0; face < 2 * grid.dimensions(); ++face) {
      if (faces[face].kind == kind) return true;
    }
    return false;
  }

  bool has_open_face() const {
    return has_face(FaceKind::inflow) || has_face(FaceKind::outflow) || has_face(FaceKind::pressure);
  }

  std::array<FaceKind, face_count> face_kinds() const {
    std::array<FaceKind, face_count> kinds{};
    for (int face = 0; face < face_count; ++face) kinds[face] = faces[face].kind;
    return kinds;
  }
};

struct TimeSettings {
  double end = never;
  double cfl = 0;
  double dt = 0;      ///< 0: adaptive
  double steady = 0;  ///< 0: no test
  std::int64_t max_steps = no_step;
  double max_wall = never;  ///< seconds
};

enum class Precision : std::uint8_t { double_precision, single_precision };

/// How much of the step may be replaced by tuned code.
enum class Path : std::uint8_t { automatic, unfused, general };

enum class Preconditioner : std::uint8_t { automatic, direct, multigrid };
constexpr std::array<const char*, 3> preconditioner_names{"auto", "direct", "multigrid"};

/// Of the pressure solve among bodies.
struct IterationSettings {
  double tolerance = 0;
  int fixed_count = 0;  ///< 0: until the tolerance is met
  int most = 0;
  Preconditioner preconditioner = Preconditioner::automatic;
};

enum class Quantity : std::uint8_t { velocity, pressure, vorticity, q_criterion };
constexpr std::array<const char*, 4> quantity_names{"velocity", "pressure", "vorticity", "q_criterion"};

struct FrameSettings {
  double every = 0;  ///< 0: about 20 frames, at whichever steps pass their times
  double start = 0;
  std::vector<Quantity> write;
  std::vector<int> scalars;  ///< by their place in the case

  bool is_empty() const { return write.empty() && scalars.empty(); }
  Precision precision = Precision::single_precision;
};

struct CheckpointSettings {
  double every_wall = never;
  double every = never;
  std::int64_t every_steps = no_step;
  int keep = 2;
};

struct OutputSettings {
  std::filesystem::path directory;
  std::int64_t history_every = 1;
  FrameSettings frames;
  CheckpointSettings checkpoints;
};

struct FieldsCheck {
  std::filesystem::path reference;
};

struct SampleCheck {
  std::filesystem::path reference;
};

enum class Reduce : std::uint8_t { last, min, max, mean, frequency };
constexpr std::array<const char*, 5> reduce_names{"last", "min", "max", "mean", "frequency"};

struct HistoryCheck {
  std::string column;
  Reduce reduce = Reduce::last;
  double from = -never;
  double value = 0;
};

struct Check {
  std::variant<FieldsCheck, SampleCheck, HistoryCheck> what;
  double atol = 0;
  double rtol = 0;
};

std::vector<std::string> history_columns(const Problem& problem);

struct Case {
  std::string name;
  Problem problem;
  TimeSettings time;
  Precision precision = Precision::double_precision;
  Path path = Path::automatic;
  IterationSettings iteration;
  OutputSettings output;
  std::vector<Check> checks;
  std::string yaml;  ///< as run: overrides applied and defaults filled in
};

struct Overrides {
  std::vector<std::string> assignments;  ///< KEY=VALUE, applied in order
  std::optional<std::filesystem::path> output_directory;
};

/// Throws InputError, listing all the mistakes that it finds.
Case load_case(const std::filesystem::path& file, const Overrides& overrides = {});

/// The same for text. `file` names it in messages and anchors its relative paths.
Case parse_case(const std::string& text, const std::filesystem::path& file, const Overrides& overrides = {});

/// The keys whose differing values forbid one case to continue from the other's state.
std::vector<std::string> conflicting_keys(const Case& a, const Case& b);

}  // namespace millrace
