#include "solver/terms/zones/zone_tables.hpp"

#include <unordered_set>

#include "solver/geometry/wetted.hpp"
#include "solver/step/tables.hpp"

namespace millrace {
namespace {

struct Forced {
  FaceIndex face;
  double share = 0;
  double linear = 0;
  double quadratic = 0;
};

/// Where zones meet or overlap, a point has the sum of their resistances, and belongs to the one that has most of it.
std::vector<std::vector<Forced>> resistances(const Plan& plan) {
  const std::vector<Zone>& zones = plan.problem().zones;
  std::map<FaceIndex, std::pair<Forced, std::size_t>> points;
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const auto& [linear, quadratic] = zones[i].resistance;
    for (const auto& [face, share] : plan.zones[i]->faces) {
      if (linear[face.c] + quadratic[face.c] == 0) continue;
      auto& [point, owner] = points[face];
      if (share > point.share) owner = i;
      point = {face, std::max(point.share, share), point.linear + share * linear[face.c],
               point.quadratic + share * quadratic[face.c]};
    }
  }
  std::vector<std::vector<Forced>> parts(zones.size());
  for (const auto& [face, entry] : points) parts[entry.second].push_back(entry.first);
  std::erase_if(parts, [](const auto& part) { return part.empty(); });
  return parts;
}

std::vector<Forced> fan_faces(const ZoneCells& zone) {
  std::vector<Forced> points;
  for (const auto& [face, share] : zone.faces) {
    if (std::abs(zone.fan_axis[face.c]) > 1e-12) points.push_back({face, share * zone.fan_axis[face.c]});
  }
  return points;
}

void describe_fan(ZoneMode& mode, Device& device, const Fan& fan, double length) {
  std::vector<Instruction> knots;
  for (std::size_t i = 0; i < fan.curve.size(); ++i) {
    const auto [flow, rise] = fan.curve[i];
    knots.insert(knots.end(), {{Op::knot, 0, flow}, {Op::knot, 0, rise}});
    if (i > 0) mode.steepest = std::max(mode.steepest, (fan.curve[i - 1][1] - rise) / (flow - fan.curve[i - 1][0]));
  }
  mode.length = length;
  mode.pressure = upload_code(device, fan.pressure);
  mode.curve = device.upload(knots);
  mode.knots = static_cast<int>(knots.size());
}

template <class T>
class ZoneLists {
 public:
  ZoneLists(const Plan& plan, const Layout& layout)
      : plan_(plan), mask_(plan.problem()), to_solver_{plan.order, layout} {}

  typename ZoneTables<T>::Part add_part(const std::vector<Forced>& members, bool is_fan) {
    Int3 own_modes{-1, -1, -1};
    for (const Forced& member : members) own_modes[to_solver_.axis(member.face.c)] = 0;
    if (is_fan) modes.emplace_back();
    for (int d = 0; d < 3; ++d) {  // in the case's order, as a checkpoint holds them
      int& mode = own_modes[to_solver_.axis(d)];
      if (mode < 0) continue;
      if (!is_fan) modes.emplace_back();
      mode = static_cast<int>(modes.size()) - 1;
    }
    std::map<Offset, std::pair<Int3, ZoneFaces<T>>> own_cells;
    bool overlaps = batches.empty();
    for (const Forced& member : members) {
      const int c = to_solver_.axis(member.face.c);
      const ZoneFace<T> face = add_face(member, own_modes[c]);
      if (!to_solver_.owns(member.face.at)) continue;
      auto& [at, faces] = own_cells[to_solver_.layout(to_solver_.cell(member.face.at))];
      at = to_solver_.cell(member.face.at);
      faces[c] = face;
      overlaps |= !taken_.insert(to_solver_.offset(member.face)).second;
    }
    const Block range{{static_cast<int>(cells.size()), 0, 0}, {static_cast<int>(own_cells.size()), 1, 1}};
    for (const auto& [here, cell] : own_cells) cells.push_back({cell.first, number_of(cell.second)});
    overlaps ? void(batches.push_back(range)) : void(batches.back().extent[0] += range.extent[0]);
    return {range, own_modes, is_fan};
  }

  std::vector<Int3> changed_cells() {
    std::ranges::sort(changed_, {}, to_solver_.layout);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    return changed_;
  }

  std::vector<ZoneCell> cells;
  std::vector<ZoneFaces<T>> kinds;
  std::vector<ZoneMode> modes;
  std::vector<Block> batches;

 private:
  ZoneFace<T> add_face(const Forced& member, int mode) {
    const int c = member.face.c;
    const Int3 at = member.face.at;
    const double aperture = open_share(plan_.solid.get(), member.face);
    const double volume = aperture * mask_.area(member.face, c) * mask_.length(member.face, c);
    modes[mode].squares += volume * member.share * member.share;
    modes[mode].volume += volume * member.share;
    for (const Int3 cell : std::array{at, mask_.wrap(at + along(c))}) {
      if (to_solver_.owns(cell)) changed_.push_back(to_solver_.cell(cell));
    }
    const auto is_pressure = [&](int step) { return mask_.kind({c, at + along(c, step)}) == FaceKind::pressure; };
    return {T(member.share),
            T(member.linear),
            T(member.quadratic),
            T(aperture),
            mode,
            (is_pressure(-1) ? 1 : 0) | (is_pressure(1) ? 2 : 0)};
  }

  int number_of(const ZoneFaces<T>& faces) {
    const auto [entry, is_new] = numbers_.try_emplace(faces, static_cast<int>(kinds.size()));
    if (is_new) kinds.push_back(faces);
    return entry->second;
  }

  const Plan& plan_;
  Mask mask_;
  Renumbering to_solver_;
  std::map<ZoneFaces<T>, int> numbers_;  ///< of the kinds
  std::unordered_set<Offset> taken_;
  std::vector<Int3> changed_;
};

}  // namespace

template <class T>
ZoneTables<T>::ZoneTables(Device& device, const Plan& plan, const Layout& layout) {
  const std::vector<Zone>& zones = plan.problem().zones;
  ZoneLists<T> lists(plan, layout);
  for (const std::vector<Forced>& members : resistances(plan)) parts.push_back(lists.add_part(members, false));
  first_fan = static_cast<int>(lists.modes.size());
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const std::optional<Fan>& fan = zones[i].fan;
    if (!fan) continue;
    parts.push_back(lists.add_part(fan_faces(*plan.zones[i]), true));
    describe_fan(lists.modes.back(), device, *fan, plan.zones[i]->fan_length);
    fan_names.push_back(zones[i].name);
  }
  batches = lists.batches;
  cells = upload_list(device, lists.cells);
  faces = device.upload(lists.kinds);
  modes = device.upload(lists.modes);
  mode_count = static_cast<int>(lists.modes.size());
  changed_cells = upload_list(device, lists.changed_cells());
}

template struct ZoneTables<float>;
template struct ZoneTables<double>;

}  // namespace millrace
