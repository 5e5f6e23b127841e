// The connected regions of fluid: which are sealed pockets, and how the flux of the others is balanced.
#include <fmt/format.h>

#include <map>
#include <span>

#include "solver/case/sampling.hpp"
#include "solver/error.hpp"
#include "solver/geometry/stretches.hpp"
#include "solver/geometry/wetted.hpp"
#include "solver/grid/groups.hpp"

namespace millrace {
namespace {

struct Region {
  Int3 first_cell{};
  std::size_t cells = 0;
  double volume = 0;
  Owner wall = 0;       ///< one of the bodies around it
  bool driven = false;  ///< it crosses a periodic face, or touches a moving wall
  std::map<FaceKind, double> open_area;
  std::vector<Port> ports;
  bool is_large = false;
  bool kept = false;

  bool has(FaceKind kind) const { return open_area.contains(kind); }
  bool has_exit() const { return has(FaceKind::outflow) || has(FaceKind::pressure); }
};

class RegionFinder {
 public:
  explicit RegionFinder(BodyGeometry& solid)
      : solid_(solid), mask_(solid.mask), grid_(mask_.grid()), stretches_(mask_), groups_(stretches_.size()) {
    stretches_.for_each([&](int here, Int3 at, int count) {
      for (int c = 0; c < grid_.dimensions(); ++c) {
        if (!mask_.is_fluid({c, at})) continue;
        const Int3 next = mask_.wrap(at + along(c));
        const int last = stretches_.number(next + along(0, count - 1));
        for (int other = stretches_.number(next); other <= last; ++other) groups_.join(here, other);
      }
    });
    stretches_.for_each([&](int here, Int3 at, int count) {
      if (mask_.is_active(at)) add_cells(region_of(here), at, count);
    });
  }

  /// A region stays if it is large, or if the box can set it in motion.
  void close_pockets() {
    constexpr double large_share = 0.1;
    double largest = 0;
    double inflow_area = 0;
    for (auto& [name, region] : regions_) {
      largest = std::max(largest, region.volume);
      if (region.has(FaceKind::inflow)) inflow_area += region.open_area[FaceKind::inflow];
    }
    for (auto& [name, region] : regions_) {
      const bool is_fed =
          region.has(FaceKind::inflow) && region.open_area[FaceKind::inflow] >= large_share * inflow_area;
      const bool is_blind = region.has(FaceKind::inflow) && !region.has_exit();
      const bool can_move = region.has_exit() || (is_blind ? is_fed : region.driven);
      region.is_large = region.volume >= large_share * largest;
      region.kept = region.cells > 1 && (can_move || region.is_large);
      if (!region.kept) solid_.findings[std::max<int>(region.wall, 1) - 1].pockets.add(grid_.centre(region.first_cell));
    }
    if (std::ranges::none_of(regions_, [](const auto& entry) { return entry.second.kept; })) {
      throw InputError("bodies: they leave no fluid in the box");
    }
    std::vector<std::pair<Block, Owner>> closed;
    stretches_.for_each([&](int here, Int3 at, int count) {
      if (!mask_.is_active(at)) {
        close_cell(at, wall_of(at));  // the rest of such a stretch is buried
      } else if (const Region& region = region_of(here); !region.kept) {
        closed.emplace_back(Block{at, {count, 1, 1}}, region.wall);
      }
    });
    for (const auto& [cells, wall] : closed) for_each_in(cells, [&, owner = wall](Int3 at) { close_cell(at, owner); });
  }

  void find_ports(double end) {
    const std::vector<double> times = sampling_times(solid_.problem, end, true);
    const Problem& problem = solid_.problem;
    for (int part = 0; part < problem.part_count(); ++part)
      crowding_.push_back(problem.part(part).flow_rate ? problem.part_area(part) / open_area(problem, &solid_, part)
                                                       : 1);
    for (auto& [name, region] : regions_) {
      if (region.kept && region.has(FaceKind::outflow)) note_exits(region);
      if (!region.kept || region.has(FaceKind::pressure) || region.ports.empty()) continue;
      if (!region.has(FaceKind::outflow)) require_balance(region, times);
      const FaceKind taker = region.has(FaceKind::outflow) ? FaceKind::outflow : FaceKind::inflow;
      for (Port& port : region.ports) {
        const bool is_solid = mask_.owner(port.face.c, port.face.at) != 0;
        const Int3 beyond = port.face.at + along(port.face.c, port.outward_area > 0 ? 1 : 0);
        port.adjusted = region.has(taker) ? !is_solid && mask_.kind(port.face) == taker : !mask_.is_active(beyond);
      }
      if (std::ranges::none_of(region.ports, &Port::adjusted)) {
        for (Port& port : region.ports) port.adjusted = true;
      }
      solid_.regions.push_back(std::move(region.ports));
    }
  }

 private:
  Region& region_of(int stretch) {
    const int name = groups_.find(stretch);
    if (last_ == regions_.end() || last_->first != name) last_ = regions_.try_emplace(name).first;
    return last_->second;
  }

  void add_cells(Region& region, Int3 at, int count) {
    if (region.cells == 0) region.first_cell = at;
    region.cells += count;
    const Axis& x = grid_.axes[0];
    region.volume += grid_.cell_volume(at) / x.width(at[0]) * (x.faces()[at[0] + count] - x.faces()[at[0]]);
    if (mask_.is_clear(at)) return;
    for (int side = 0; side < 2 * grid_.dimensions(); ++side) {
      const int c = axis_of(side);
      const FaceIndex face{c, at + along(c, is_high(side) ? 0 : -1)};
      const FaceKind kind = mask_.kind(face);
      const Owner owner = mask_.owner(c, face.at);
      if (owner != 0) region.wall = owner;
      if (owner == 0 && is_open(kind)) region.open_area[kind] += mask_.area(face, c);
      if (owner == 0 && kind == FaceKind::wall) region.driven |= !is_zero(mask_.condition(face).velocity);
      region.driven |= owner == 0 && kind == FaceKind::periodic && face.at[c] < 0;
      const bool moves = owner != 0 && solid_.problem.moves_points(owner - 1);
      if (is_open(kind) ? owner == 0 || moves : moves && kind == FaceKind::periodic) {
        region.ports.push_back({{c, mask_.wrap(face.at)}, (is_high(side) ? 1 : -1) * mask_.area(face, c), false});
      }
    }
  }

  void note_exits(const Region& region) {
    Exits& exits = solid_.exits.emplace_back(Exits{{}, region.has(FaceKind::pressure)});
    for (const Port& port : region.ports) {
      if (mask_.kind(port.face) == FaceKind::outflow && mask_.owner(port.face.c, port.face.at) == 0)
        exits.outflow.push_back(port.face);
    }
  }

  Owner wall_of(Int3 at) const {
    Owner wall = mask_.owner(Mask::centres, at);
    for (int c = 0; c < grid_.dimensions() && wall == 0; ++c)
      wall = std::max(mask_.owner(c, at), mask_.owner(c, at + along(c, -1)));
    return wall;
  }

  void close_cell(Int3 at, Owner wall) {
    mask_.claim(Mask::centres, at, wall);
    for (int c = 0; c < grid_.dimensions(); ++c) {
      mask_.claim(c, at, wall);
      mask_.claim(c, at + along(c, -1), wall);
    }
  }

  /// Of a port that is an inflow or a moving surface.
  double outward_flux(const Port& port, double time) const {
    const auto [c, at] = port.face;
    if (const Owner owner = mask_.owner(c, at); owner != 0) {
      return port.outward_area *
             solid_.problem.bodies[owner - 1].surface_velocity[c](solid_.position(port.face, owner - 1), time);
    }
    const int part = solid_.problem.part_at(face_of(c, at[c] >= 0), c, at);
    return port.outward_area * open_share(&solid_, port.face) * crowding_[part] *
           solid_.problem.part(part).velocity[c](mask_.position(c, at), time);
  }

  /// Whether the port's surface moves as a rigid body does, which neither blows nor sucks.
  bool is_rigid(const Port& port, double time) const {
    const Owner owner = mask_.owner(port.face.c, port.face.at);
    if (owner == 0) return false;
    const VectorExpression& velocity = solid_.problem.bodies[owner - 1].surface_velocity;
    const Point point = solid_.position(port.face, owner - 1);
    const double step = mask_.width(port.face.c, port.face.at[port.face.c]);
    const auto change = [&](int c, int d) {
      return velocity[c](point + step * unit_vector(d), time) - velocity[c](point, time);
    };
    double strain = 0;
    double size = 0;
    for (int c = 0; c < grid_.dimensions(); ++c) {
      size += std::abs(velocity[c](point, time));
      for (int d = 0; d <= c; ++d) strain += std::abs(change(c, d) + change(d, c));
    }
    return strain <= 1e-6 * size;
  }

  /// Where a turning wheel meets a wall, the grid cuts off some of its faces, and the rest no longer add up. So a
  /// surface counts as a source only in a large region, and a rigid one only if it acts as a piston.
  void require_balance(const Region& region, const std::vector<double>& times) const {
    constexpr double piston_imbalance = 0.5;
    if (!region.is_large && !region.has(FaceKind::inflow)) return;
    const bool changes = solid_.problem.has_changing_face() ||
                         std::ranges::any_of(solid_.problem.bodies, depends_on_time, &Body::surface_velocity);
    double net = 0;
    double tolerated = 0;
    for (const double time : std::span(times).first(changes ? times.size() : 1)) {
      double sum = 0;
      for (const Port& port : region.ports) {
        const double flux = outward_flux(port, time);
        sum += flux;
        const bool is_lenient = !region.has(FaceKind::inflow) && is_rigid(port, time);
        tolerated += (is_lenient ? piston_imbalance : tolerated_imbalance) * std::abs(flux);
      }
      net += std::abs(sum);
    }
    if (!(net > tolerated)) return;
    throw InputError(
        fmt::format("bodies: the fluid around {} is fed by {} but has no way out; a body blocks it, or a gap is "
                    "narrower than a cell",
                    to_text(grid_.centre(region.first_cell), grid_.dimensions()),
                    region.has(FaceKind::inflow) ? "an inflow" : "a surface_velocity"));
  }

  BodyGeometry& solid_;
  Mask& mask_;
  const Grid& grid_;
  Stretches stretches_;
  Groups groups_;                 ///< of the stretches
  std::vector<double> crowding_;  ///< of each part: how much faster a flow rate is through its open area
  std::map<int, Region> regions_;
  std::map<int, Region>::iterator last_ = regions_.end();
};

}  // namespace

void find_regions(BodyGeometry& solid, double end) {
  RegionFinder finder(solid);
  finder.close_pockets();
  finder.find_ports(end);
}

}  // namespace millrace
