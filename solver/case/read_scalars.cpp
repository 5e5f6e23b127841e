#include <fmt/format.h>

#include <algorithm>

#include "solver/case/sections.hpp"

namespace millrace {
namespace {

ScalarCondition read_condition(const Entry& entry, int dimensions) {
  entry.allow({"value", "flux"});
  const std::string key = entry.one_of({"value", "flux"});
  return {key == "value", entry[key].field(dimensions)};
}

std::vector<ScalarCondition> read_conditions(const Entry& given, const Problem& problem, int dimensions) {
  std::vector<std::string> keys = to_strings(axis_names, dimensions);
  for (int boundary = 0; boundary < problem.boundary_count(); ++boundary) {
    if (boundary < 2 * dimensions || boundary >= face_count) keys.push_back(problem.boundary_name(boundary));
  }
  given.allow(keys);
  std::vector<ScalarCondition> conditions(problem.boundary_count());
  for (int boundary = 0; boundary < problem.boundary_count(); ++boundary) {
    const std::string name = problem.boundary_name(boundary);
    const bool is_face = boundary < face_count;
    const std::string key = is_face && !given.has(name) ? axis_names[axis_of(boundary)] : name;
    if (!given.has(key)) continue;
    conditions[boundary].is_value = true;  // if it is faulty, no inflow complains as well
    given.attempt([&] {
      if (!problem.is_boundary(boundary)) given[key].fail("a periodic face takes no condition");
      conditions[boundary] = read_condition(given[key], dimensions);
    });
  }
  for (int part = 0; part < problem.part_count(); ++part) {
    const int boundary = problem.boundary_of_part(part);
    if (problem.part(part).kind != FaceKind::inflow || conditions[boundary].is_value) continue;
    given.fail(
        fmt::format("{0} is an inflow, so it needs a value: {{{0}: {{value: ...}}}}", problem.boundary_name(boundary)));
  }
  return conditions;
}

Scalar read_scalar(const Entry& entry, const Problem& problem, int dimensions) {
  entry.allow({"diffusivity", "initial", "source", "buoyancy", "reference", "scheme", "boundaries"});
  Scalar scalar;
  scalar.name = entry.key();
  entry.attempt([&] { scalar.diffusivity = entry["diffusivity"].non_negative(); });
  entry.attempt([&] { scalar.initial = entry.get("initial", "0").field(dimensions); });
  entry.if_given("source", [&](const Entry& value) { scalar.source = value.field(dimensions); });
  entry.if_given("buoyancy", [&](const Entry& value) { scalar.buoyancy = read_point(value, dimensions); });
  entry.if_given("reference", [&](const Entry& value) { scalar.reference = value.number(); });
  entry.attempt([&] { scalar.bounded = entry.get("scheme", "central").choice({"central", "bounded"}) == 1; });
  entry.attempt([&] { scalar.conditions = read_conditions(entry.get("boundaries", "{}"), problem, dimensions); });
  return scalar;
}

}  // namespace

std::vector<Scalar> read_scalars(const Entry& scalars, const Problem& problem, int dimensions) {
  constexpr std::size_t most_scalars = 1000;
  if (scalars.members().size() > most_scalars) scalars.fail(fmt::format("a case may have at most {}", most_scalars));
  std::vector<Scalar> result;
  for (const Entry& entry : scalars.members()) {
    scalars.attempt([&] {
      check_name(entry);
      result.push_back(read_scalar(entry, problem, dimensions));
    });
  }
  return result;
}

}  // namespace millrace
