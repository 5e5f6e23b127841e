#include "solver/terms/immersed/body_tables.hpp"

#include "solver/step/tables.hpp"

namespace millrace {
namespace {

double unshared_stiffness(const BodyGeometry& solid, FaceIndex face) {
  const auto stiffness = [&](FaceIndex point) {
    double sum = 0;
    for (const WallLink& link : std::ranges::equal_range(solid.links, point, {}, &WallLink::face))
      sum += (1 / link.distance - 1 / solid.mask.gap(point.c, link.axis, point.at[link.axis], link.side)) /
             solid.mask.length(point, link.axis);
    return sum;
  };
  if (solid.mask.is_inner(face) || !(stiffness(face) > 0)) return 0;
  return std::clamp(1 - stiffness({face.c, face.at + along(face.c, face.at[face.c] < 0 ? 1 : -1)}) / stiffness(face),
                    0.0, 1.0);
}

template <class T>
CutLink<T> make_link(const BodyGeometry& solid, const Renumbering& to_solver, const WallLink& link) {
  const Mask& mask = solid.mask;
  const auto [c, at] = link.face;
  const double length = mask.length(link.face, link.axis);
  const double gap = mask.gap(c, link.axis, at[link.axis], link.side);
  const double share_in_box = mask.is_inner(link.face) ? 1 : 0.5;
  return {to_solver.offset(link.face),
          to_solver.offset({c, at + along(link.axis, link.side)}),
          T(1 / (link.distance * length)),
          T(1 / (gap * length)),
          T(share_in_box * length * mask.area(link.face, link.axis)),
          T(unshared_stiffness(solid, link.face))};
}

std::vector<PortFace> make_ports(const Renumbering& to_solver, const std::vector<Port>& ports) {
  double adjusted_area = 0;
  for (const Port& port : ports) adjusted_area += port.adjusted ? std::abs(port.outward_area) : 0;
  std::vector<PortFace> faces;
  faces.reserve(ports.size());
  for (const Port& port : ports) {
    if (!to_solver.owns(port.face.at)) continue;
    faces.push_back({to_solver.offset(port.face), port.outward_area,
                     port.adjusted ? std::copysign(1 / adjusted_area, port.outward_area) : 0});
  }
  return faces;
}

}  // namespace

template <class T>
BodyTables<T>::BodyTables(Device& device, const BodyGeometry& solid, Int3 order, const Layout& layout) {
  const Mask& mask = solid.mask;
  const Renumbering to_solver{order, layout};
  const std::vector<Body>& bodies = solid.problem.bodies;
  std::vector<VectorCode> codes;
  codes.reserve(bodies.size());
  for (const Body& body : bodies) codes.push_back(upload_code(device, body.surface_velocity));
  const auto moves = [&](int body) { return !is_zero(bodies[body].surface_velocity); };
  std::vector<WallLink> own_links = solid.links;
  std::erase_if(own_links, [&](const WallLink& link) { return !to_solver.owns(link.face.at); });

  std::vector<SurfacePoint> points;
  std::vector<std::vector<Lever>> arms(bodies.size());
  int forces = 0;
  const auto add_lever = [&](FaceIndex face, int body) {
    arms[body].push_back({solid.position(face, body) - solid.centre(body), face.c, forces++});
  };

  std::vector<ContactPoint> contact_list;
  std::vector<Offset> held_list;
  for (const auto& [face, sides, body] : solid.contacts) {
    if (!to_solver.owns(face.at)) continue;
    if (sides != 0) {
      contact_list.push_back({to_solver.cell(face.at), to_solver.axis(face.c), to_solver.sides(sides)});
      add_lever(face, body);
    }
    if (!is_open(mask.kind(face)) && !(moves(body) && mask.is_inner(face))) continue;
    if (moves(body))
      points.push_back(
          {solid.position(face, body), codes[body][face.c], static_cast<int>(own_links.size() + held_list.size())});
    held_list.push_back(to_solver.offset(face));
  }

  std::vector<CutLink<T>> link_list;
  std::vector<int> firsts;
  for (const WallLink& link : own_links) {
    const auto number = static_cast<int>(link_list.size());
    if (number == 0 || link.face != own_links[number - 1].face) firsts.push_back(number);
    if (moves(link.body)) points.push_back({solid.wall_position(link), codes[link.body][link.face.c], number});
    link_list.push_back(make_link<T>(solid, to_solver, link));
    add_lever(link.face, link.body);
  }
  firsts.push_back(static_cast<int>(link_list.size()));

  links = upload_list(device, link_list);
  first_link = upload_list(device, firsts);
  held = upload_list(device, held_list);
  surface_points = upload_list(device, points);
  contacts = upload_list(device, contact_list);
  for (const std::vector<Lever>& list : arms) levers.push_back(upload_list(device, list));
  for (const std::vector<Port>& ports : solid.regions)
    regions.push_back(upload_list(device, make_ports(to_solver, ports)));
}

template struct BodyTables<float>;
template struct BodyTables<double>;

}  // namespace millrace
