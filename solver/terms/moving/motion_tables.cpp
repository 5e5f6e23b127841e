#include "solver/terms/moving/motion_tables.hpp"

#include "solver/geometry/courses.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

/// With its thickened parts, and a margin for what lies between the lattice's points.
double radius_of(const RigidShape& shape) {
  if (std::ranges::count(std::span(shape.passes_through).first(shape.dimensions), true) > 0) return never;
  const DistanceField field = shape.field();
  const float* distance = field.values;
  double square = 0;
  for_each_index(field.size, [&](Int3 at) {
    Point place;
    for (int d = 0; d < 3; ++d) place[d] = field.spacing * (at[d] - (field.size[d] - 1) / 2.0);
    if (*distance++ < field.spacing) square = std::max(square, dot(place, place));
  });
  return std::sqrt(square) + field.spacing;
}

BodyTraits traits_of_shape(const RigidShape& shape) {
  BodyTraits traits{};
  traits.pivot = shape.pivot;
  traits.to_middle = shape.bounds.middle() - shape.pivot;
  traits.to_centroid = shape.centroid - shape.pivot;
  for (int d = 0; d < shape.dimensions; ++d)
    traits.half_size[d] = shape.passes_through[d] ? never : shape.bounds.size()[d] / 2;
  traits.radius = radius_of(shape);
  traits.cell = shape.cells.high;
  return traits;
}

void add_motion(BodyTraits& traits, Device& device, const Problem& problem, const RigidShape& shape) {
  const Motion& motion = problem.motion(shape.body);
  const std::optional<Reference>& reference = problem.bodies[shape.body].reference;
  traits.course = {upload_code(device, motion.translation), upload_code(device, motion.degrees), motion.axis,
                   motion.free};
  traits.to_centre = reference ? reference->center.value_or(shape.pivot) - shape.pivot : Point{};
  traits.displaced = {shape.volume, shape.inertia};
  std::tie(traits.own.mass, traits.own.moments) = own_inertia(problem, shape);
  for (int i = 0; i < freedom_count; ++i) {
    traits.stiffness[i] = motion.stiffness[i] / problem.density;
    traits.damping[i] = motion.damping[i] / problem.density;
  }
  traits.gravity = motion.gravity;
}

/// The most cells that MoveBodies can give its window along an axis.
int widest_window(const Problem& problem, const RigidShape& shape, double radius, int d) {
  constexpr int rims = 7;
  const Motion& motion = problem.motion(shape.body);
  const Axis& axis = problem.grid.axes[d];
  double square = 0;
  for (int e = 0; e < shape.dimensions; ++e) {
    if (e == d || (motion.tilts(d) && motion.tilts(e))) square += std::pow(shape.bounds.size()[e], 2);
  }
  const double length = std::min(std::sqrt(square) + 2 * shape.cells.high, 2 * radius);
  return static_cast<int>(std::min<double>(axis.cells(), std::ceil(length / axis.smallest_width()) + rims));
}

}  // namespace

MotionTables::MotionTables(Device& device, const Plan& plan) {
  const Problem& problem = plan.problem();
  const int dimensions = problem.grid.dimensions();
  std::vector<BodyTraits> all_traits;
  std::vector<BodyFrame> all_frames;
  std::vector<MotionRecord> all_records;
  std::vector<Feeler> all_feelers;
  std::vector<int> bodies;
  std::vector<int> firsts{0};
  double cells = 0;
  const auto add_shape = [&](const RigidShape& shape) {
    all_traits.push_back(traits_of_shape(shape));
    all_records.emplace_back();
    BodyFrame& frame = all_frames.emplace_back();
    frame.field = shape.field();
    frame.field.values = device.upload(shape.lattice.values());
    frame.columns = {1, 1, 1};
    frame.window.extent[2] = 1;
    frame.neighbour_count = 1;
  };
  for (const RigidShape& shape : plan.solid->moving) {
    const auto body = static_cast<int>(all_traits.size());
    add_shape(shape);
    add_motion(all_traits[body], device, problem, shape);
    all_records[body].rigid = prescribed_pose(problem.motion(shape.body), 0);

    all_traits[body].first_feeler = static_cast<int>(all_feelers.size());
    for (const Point& outpost : shape.outposts) {
      if (problem.motion(shape.body).free != 0) all_feelers.push_back({body, outpost - shape.bounds.middle()});
    }
    all_traits[body].end_feeler = static_cast<int>(all_feelers.size());

    Int3& columns = all_frames[body].columns;
    for (int d = 0; d < dimensions; ++d)
      columns[d] = widest_window(problem, shape, all_traits[body].radius, plan.order[d]);
    cells += 1.0 * columns[0] * columns[1] * columns[2];
  }
  moving_count = static_cast<int>(all_traits.size());

  // Short columns keep a GPU busy, and long ones leave fewer sums to add up.
  constexpr double deepest = 8;
  constexpr double enough_columns = 2e5;
  depth = static_cast<int>(device.traits().gpu ? std::clamp(cells / enough_columns, 1.0, deepest) : deepest);
  for (int body = 0; body < moving_count; ++body) {
    Int3& columns = all_frames[body].columns;
    columns[1] = divide_up(columns[1], band_of_columns(dimensions)) * band_of_columns(dimensions);
    columns[dimensions - 1] = divide_up(columns[dimensions - 1], depth);
    all_frames[body].first_column = firsts.back() * segment_length;
    firsts.push_back(firsts.back() + divide_up(columns[0] * columns[1] * columns[2], segment_length));
    bodies.resize(firsts.back(), body);
  }
  std::ranges::for_each(plan.solid->obstacles, add_shape);
  count = static_cast<int>(all_traits.size());
  traits = device.upload(all_traits);
  frames = device.upload(all_frames);
  records = device.upload(all_records);
  feelers = device.upload(all_feelers);
  feeler_count = static_cast<int>(all_feelers.size());
  body_of_segment = upload_list(device, bodies);
  first_segment = device.upload(firsts);
}

}  // namespace millrace
