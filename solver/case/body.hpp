// A body as the case describes it. docs/bodies.md describes each key.
#pragma once

#include <filesystem>
#include <optional>
#include <variant>

#include "solver/case/expression.hpp"
#include "solver/grid/point.hpp"

namespace millrace {

/// A sphere, or with an axis a cylinder.
struct RoundForm {
  Point center;
  double radius;
  std::optional<Point> axis;  ///< of unit length
  std::optional<double> length;

  bool operator==(const RoundForm&) const = default;
};

/// A four-digit section; its measures are fractions of the chord.
struct NacaForm {
  double camber;
  double camber_place;
  double thickness;
  double chord;
  Point leading_edge;

  bool operator==(const NacaForm&) const = default;
};

struct MeshForm {
  std::filesystem::path file;

  /// A case may move with its meshes. A checkpoint notices by its solid cells when one has changed.
  bool operator==(const MeshForm&) const { return true; }
};

struct Rotation {
  Point axis{0, 0, 1};  ///< of unit length
  double degrees = 0;
  Point about{};

  bool operator==(const Rotation&) const = default;
};

/// What turns forces into coefficients.
struct Reference {
  double velocity;
  double area;
  double length;
  std::optional<Point> center;
  Point drag;  ///< this and `lift` are of unit length
  Point lift;

  bool operator==(const Reference&) const = default;
};

struct Body {
  std::string name;
  std::variant<RoundForm, Bounds, NacaForm, MeshForm, Expression>
      form;  ///< a box is its bounds; an expression, implicit
  std::optional<double> scale;
  Rotation rotation;
  Point translation{};
  bool invert = false;
  VectorExpression surface_velocity;
  std::optional<Reference> reference;

  bool operator==(const Body&) const = default;
};

/// A force and a moment.
constexpr int load_count = 6;
using Loads = std::array<double, load_count>;

/// A history column: a weighted sum of one body's kinematic loads.
struct LoadColumn {
  std::string name;  ///< without the body's
  Loads weights;
};

std::vector<LoadColumn> load_columns(const Body& body, int dimensions, double density);

}  // namespace millrace
