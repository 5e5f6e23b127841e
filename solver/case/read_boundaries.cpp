#include <fmt/format.h>

#include "solver/case/sections.hpp"
#include "solver/case/survey.hpp"

namespace millrace {
namespace {

Face read_face(const Entry& entry, int axis, int dimensions, double density) {
  Face face;
  const Entry type = entry.is_text() ? entry : entry["type"];
  face.kind = static_cast<FaceKind>(type.choice({"periodic", "wall", "slip", "inflow", "outflow", "pressure"}));
  if (entry.is_text()) {
    if (face.kind == FaceKind::inflow) entry.fail("an inflow needs a velocity: {type: inflow, velocity: [...]}");
    return face;
  }
  if (face.kind == FaceKind::pressure) {
    entry.allow({"type", "value"});
    face.pressure = entry.get("value", "0").number() / density;
  } else if (is_prescribed(face.kind)) {
    entry.allow({"type", "velocity"});
    if (face.kind == FaceKind::inflow || entry.has("velocity"))
      face.velocity = read_vector(entry["velocity"], dimensions);
    if (face.kind == FaceKind::wall && !face.velocity[axis].is_zero()) {
      entry["velocity"].fail(fmt::format(
          "a wall moves along itself, so its {} entry must be 0; fluid crosses an inflow", axis_names[axis]));
    }
  } else {
    entry.allow({"type"});
  }
  return face;
}

void read_axis_faces(const Entry& boundaries, int axis, int dimensions, Problem& problem) {
  std::optional<Face> both;
  if (boundaries.has(axis_names[axis]))
    both = read_face(boundaries[axis_names[axis]], axis, dimensions, problem.density);
  const int low = face_of(axis, false);
  const int high = face_of(axis, true);
  for (const int face : {low, high}) {
    if (boundaries.has(face_names[face])) {
      problem.faces[face] = read_face(boundaries[face_names[face]], axis, dimensions, problem.density);
    } else if (both) {
      problem.faces[face] = *both;
    } else {
      boundaries.fail(fmt::format("the face {0} is not set; give '{0}', or '{1}' for both faces", face_names[face],
                                  axis_names[axis]));
    }
  }
  if ((problem.faces[low].kind == FaceKind::periodic) != (problem.faces[high].kind == FaceKind::periodic)) {
    boundaries[face_names[boundaries.has(face_names[low]) ? low : high]].fail(
        fmt::format("{} and {} must both be periodic, or neither", face_names[low], face_names[high]));
  }
}

}  // namespace

Point read_point(const Entry& entry, int dimensions) {
  Point point{};
  const std::vector<Entry> items = entry.items(dimensions, "one for each axis");
  for (int d = 0; d < dimensions; ++d) point[d] = items[d].number();
  return point;
}

VectorExpression read_vector(const Entry& entry, int dimensions) {
  VectorExpression vector;
  const std::vector<Entry> items = entry.items(dimensions, "one for each axis");
  for (int c = 0; c < dimensions; ++c) vector[c] = items[c].field(dimensions);
  return vector;
}

bool read_boundaries(const Entry& boundaries, int dimensions, Problem& problem) {
  std::vector<std::string> keys = to_strings(axis_names, dimensions);
  for (int face = 0; face < 2 * dimensions; ++face) keys.emplace_back(face_names[face]);
  boundaries.allow(keys);
  bool complete = true;
  for (int axis = 0; axis < dimensions; ++axis) {
    complete &= boundaries.attempt([&] { read_axis_faces(boundaries, axis, dimensions, problem); });
  }
  return complete;
}

void check_boundary_values(const Entry& boundaries, const Problem& problem, double end, bool has_bodies) {
  const BoundarySurvey survey = survey_boundaries(problem, end);
  if (!survey.not_finite.empty()) boundaries.fail(survey.not_finite);
  if (has_bodies || problem.has_face(FaceKind::outflow) || problem.has_face(FaceKind::pressure)) return;
  if (survey.imbalance >= tolerated_imbalance) {
    boundaries.fail(
        fmt::format("the inflow has no way out: at t = {:g} the net flux is {:.3g}% of the gross; "
                    "add an outflow or a pressure face, or balance the inflows",
                    survey.imbalance_time, 100 * survey.imbalance));
  }
}

}  // namespace millrace
