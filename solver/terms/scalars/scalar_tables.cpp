#include "solver/terms/scalars/scalar_tables.hpp"

#include <tuple>

#include "solver/step/tables.hpp"

namespace millrace {
namespace {

/// Where a line through a cell's centre meets a body's surface, on the side of one of its faces.
struct Meeting {
  Point position;
  double distance;
  double cosine;  ///< between the surface's normal and the line
};

std::optional<double> nearest_crossing(const PlacedBody& body, int axis, const Point& point, double reach) {
  std::optional<double> nearest;
  for (const Interval& span : body.inside(axis, point)) {
    for (const double end : {span.low, span.high}) {
      if (std::abs(end - point[axis]) < (nearest ? std::abs(*nearest - point[axis]) : reach)) nearest = end;
    }
  }
  return nearest;
}

class LinkFinder {
 public:
  LinkFinder(const Plan& plan, const Scalar& scalar)
      : plan_(plan),
        scalar_(scalar),
        empty_(plan.solid != nullptr ? std::nullopt : std::optional(Mask(plan.problem()))),
        mask_(empty_ ? *empty_ : plan.solid->mask) {}

  const Mask& mask() const { return mask_; }

  /// A scalar lives wherever there is a pressure, so that advection conserves it, unless a body fixes its value there.
  bool lives_in(Int3 at) const {
    if (!mask_.exists(Mask::centres, at)) return false;
    const Owner owner = mask_.owner(Mask::centres, at);
    return owner == 0 || (!scalar_.conditions[face_count + owner - 1].is_value && mask_.is_active(at));
  }

  bool is_open(FaceIndex face) const {
    return mask_.is_fluid(face) && lives_in(face.at) && lives_in(face.at + along(face.c));
  }

  /// The surface between a fluid centre and the next one. A body's area is counted over these crossings.
  const WallLink* crossing(Int3 at, int side) const {
    if (plan_.solid == nullptr || mask_.owner(Mask::centres, at) != 0) return nullptr;
    const std::vector<WallLink>& links = plan_.solid->centre_links;
    const auto direction = [](const WallLink& link) { return std::tuple(link.face, link.axis, link.side); };
    const auto wanted = std::tuple(FaceIndex{Mask::centres, at}, axis_of(side), is_high(side) ? 1 : -1);
    const auto found = std::ranges::lower_bound(links, wanted, {}, direction);
    return found != links.end() && direction(*found) == wanted ? &*found : nullptr;
  }

  /// Of a face that is closed or has a crossing. Returns its boundary, and fills the link but for its offsets and its
  /// code.
  int describe(Int3 at, int side, ScalarLink& link) const {
    const int d = axis_of(side);
    const int sign = is_high(side) ? 1 : -1;
    const FaceIndex face{d, at + along(d, is_high(side) ? 0 : -1)};
    const double area = mask_.area(face, d);
    Meeting meeting{mask_.position(d, face.at), mask_.width(d, at[d]) / 2, 1};
    int body = mask_.owner(d, face.at) - 1;
    if (body < 0 && mask_.is_inner(face)) body = mask_.owner(Mask::centres, at + along(d, sign)) - 1;
    if (body >= 0) meeting.cosine = 0;
    if (const WallLink* wall = crossing(at, side)) {
      body = wall->body;
      meeting.distance = wall->distance;
      meeting.position = mask_.position(Mask::centres, at) + sign * wall->distance * unit_vector(d);
      meeting.cosine = cosine(plan_.solid->bodies[body], d, meeting.position, at);
    }
    if (body >= 0) meeting.position = plan_.solid->bodies[body].unwrapped(meeting.position);

    const int boundary =
        body >= 0 ? face_count + body : plan_.problem().boundary_of_part(plan_.problem().part_at(side, d, at));
    link.position = meeting.position;
    link.inward_area = is_open(face) ? 0 : -sign * area;
    link.inverse_volume = 1 / mask_.grid().cell_volume(at);
    link.conductance = scalar_.diffusivity * area / meeting.distance;
    link.surface = area * meeting.cosine;
    link.is_value = scalar_.conditions[boundary].is_value;
    link.is_stiff = link.is_value && (body >= 0 || plan_.diffusion.is_implicit(d));
    return boundary;
  }

 private:
  /// From how the crossing moves when the line does. Zero if the line meets no surface nearby.
  double cosine(const PlacedBody& body, int d, const Point& point, Int3 at) const {
    const double reach = mask_.width(d, at[d]);
    const std::optional<double> crossing = nearest_crossing(body, d, point, reach);
    if (!crossing) return 0;
    double squares = 1;
    for (int e = 0; e < mask_.dimensions(); ++e) {
      const double shift = 1e-3 * mask_.width(e, at[e]);
      const Point beside = point + shift * unit_vector(e) + (*crossing - point[d]) * unit_vector(d);
      if (e != d)
        squares += std::pow((nearest_crossing(body, d, beside, reach).value_or(never) - *crossing) / shift, 2);
    }
    return 1 / std::sqrt(squares);
  }

  const Plan& plan_;
  const Scalar& scalar_;
  std::optional<Mask> empty_;
  const Mask& mask_;
};

std::size_t estimate_links(const Plan& plan) {
  const Grid& grid = plan.problem().grid;
  std::size_t count = plan.solid != nullptr ? 2 * plan.solid->centre_links.size() : 0;
  for (int d = 0; d < grid.dimensions(); ++d)
    count += plan.problem().is_periodic(d) ? 0 : 2 * grid.cell_count() / grid.axes[d].cells();
  return count;
}

}  // namespace

ScalarTables::ScalarTables(Device& device, const Plan& plan, const Scalar& scalar, const Layout& layout,
                           DiffusionMatrix* matrix) {
  const Shell<2> flat(layout, plan.oriented.face_kinds());
  const Shell<3> deep(layout, plan.oriented.face_kinds());
  const bool is_flat = plan.problem().grid.dimensions() == 2;
  const int shell_size = is_flat ? flat.size() : deep.size();
  std::vector<int> points(plan.solid == nullptr ? shell_size : 0);
  if (!device.traits().real) {
    flags = device.allocate<CellFlags>(layout.size);
    const std::size_t count = estimate_links(plan) / device.rank_count();
    links = device.allocate<ScalarLink>(count);
    link_count = static_cast<int>(count);
    device.allocate<int>(points.size());
    first_link = {device.allocate<int>(link_count + 1), link_count + 1};
    members.resize(scalar.conditions.size());
    return;
  }

  const LinkFinder finder(plan, scalar);
  const Mask& mask = finder.mask();
  const Renumbering to_solver{plan.order, layout};
  std::vector<Bytecode> codes;
  codes.reserve(scalar.conditions.size());
  for (const ScalarCondition& condition : scalar.conditions) codes.push_back(upload_code(device, condition.amount));

  std::vector<CellFlags> open(layout.size);
  std::vector<ScalarLink> link_list;
  std::vector<int> firsts;
  std::vector<std::vector<int>> member_lists(scalar.conditions.size());
  for_each_in(to_solver.own(mask.dimensions(), 1), [&](Int3 at) {
    if (!finder.lives_in(at)) return;
    const Offset cell = layout(to_solver.cell(at));
    int sides = 0;
    for (int side = 0; side < 2 * mask.dimensions(); ++side) {
      const FaceIndex face{axis_of(side), mask.wrap(at) + along(axis_of(side), is_high(side) ? 0 : -1)};
      const bool is_open = finder.is_open(face);
      sides |= static_cast<int>(is_open) << side;
      if (mask.wrap(at) == at && to_solver.owns(at) && (!is_open || finder.crossing(at, side) != nullptr)) {
        if (link_list.empty() || link_list.back().cell != cell) firsts.push_back(static_cast<int>(link_list.size()));
        ScalarLink link{};
        const int boundary = finder.describe(at, side, link);
        link.code = codes[boundary];
        link.cell = cell;
        link.face = to_solver.offset(face);
        member_lists[boundary].push_back(static_cast<int>(link_list.size()));
        if (!points.empty()) {
          const int own_face = face_of(to_solver.axis(axis_of(side)), is_high(side));
          points[is_flat ? flat.number(own_face, to_solver.cell(at)) : deep.number(own_face, to_solver.cell(at))] =
              static_cast<int>(link_list.size());
        }
        link_list.push_back(link);
      }
    }
    open[layout.origin + cell].bits = to_solver.sides(sides) | 1 << CellFlags::active_bit;
  });
  firsts.push_back(static_cast<int>(link_list.size()));

  if (matrix != nullptr) {
    *matrix = {1, open, std::vector<double>(layout.size)};
    for (const ScalarLink& link : link_list)
      matrix->diagonal[layout.origin + link.cell] +=
          link.is_stiff ? link.conductance * link.inverse_volume / scalar.diffusivity : 0;
  }
  flags = device.upload(open, layout.origin);
  links = device.upload(link_list);
  link_count = static_cast<int>(link_list.size());
  link_of_point = device.upload(points);
  first_link = upload_list(device, firsts);
  for (const std::vector<int>& list : member_lists) members.push_back(upload_list(device, list));
}

}  // namespace millrace
