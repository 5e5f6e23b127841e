#include "solver/runtime/record.hpp"
#include "solver/step/fused/fused_halos.cuh"
#include "solver/step/fused/tiled_bodies.hpp"

namespace millrace {
namespace {

std::vector<Int3> find_mended_cells(const BodyGeometry& solid, const Renumbering& to_solver, bool with_ports) {
  std::vector<Int3> cells;
  const auto add_both_sides = [&](FaceIndex face) {
    for (const Int3 at : std::array{face.at, face.at + along(face.c)}) {
      if (solid.mask.exists(Mask::centres, at)) cells.push_back(to_solver.cell(solid.mask.wrap(at)));
    }
  };
  for (const WallLink& link : solid.links) add_both_sides(link.face);
  for (const Contact& contact : solid.contacts) add_both_sides(contact.face);
  for (const auto& entry : solid.cut_faces) add_both_sides(entry.first);
  for (const std::vector<Port>& ports : solid.regions) {
    for (const Port& port : ports) {
      if (with_ports && port.adjusted) add_both_sides(port.face);
    }
  }
  std::ranges::sort(cells, {}, to_solver.layout);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

/// Those of the rank's own layers, and of `rim` more to each side.
template <class T>
std::vector<Int3> keep_near(const std::vector<Int3>& cells, const Geometry<T>& geometry, int rim) {
  const Layout& layout = geometry.layout;
  if (!layout.is_divided()) return cells;
  const int axis = layout.divided_axis;
  const int laps = geometry.axes[axis].periodic ? 1 : 0;
  std::vector<Int3> kept;
  for (const Int3 at : cells) {
    for (int lap = -laps; lap <= laps; ++lap) {
      const Int3 image = at + along(axis, lap * layout.cells[axis]);
      const int layer = image[axis] - layout.first_layer;
      if (layer >= -rim && layer < layout.layers + rim) kept.push_back(image);
    }
  }
  return kept;
}

std::vector<SolidCell> find_solid_cells(const BodyGeometry& solid, const Renumbering& to_solver) {
  const auto offset_of = [&](Int3 at) {
    return static_cast<unsigned>(to_solver.layout.origin + to_solver.layout(to_solver.cell(at)));
  };
  std::vector<SolidCell> cells;
  solid.mask.for_each_solid_face([&](FaceIndex face, Owner /*owner*/) {
    if (face.c == 0 && face.at[0] >= 0 && to_solver.owns(face.at) && !solid.mask.is_active(face.at))
      cells.push_back({offset_of(face.at), 7});
  });
  std::ranges::sort(cells, {}, &SolidCell::here);
  for (const Contact& contact : solid.contacts) {
    const auto [c, at] = contact.face;
    if (at[c] >= 0 && to_solver.owns(at) && !solid.mask.is_active(at))
      std::ranges::lower_bound(cells, offset_of(at), {}, &SolidCell::here)->inner_faces &= ~(1U << to_solver.axis(c));
  }
  return cells;
}

}  // namespace

template <class T, int Dim>
TiledBodies<T, Dim>::TiledBodies(const Context<T, Dim>& context, const FusedWalls<T>& walls)
    : context_(context), walls_(walls), notes_(context.device.template allocate<T>(walls.count)) {
  const Renumbering to_solver{context.plan.order, context.fields.cells()};
  const std::vector<Int3> mended = find_mended_cells(*context.plan.solid, to_solver, walls.balances_regions);
  cells_ = held_cells_ = upload_list(context.device, keep_near(mended, context.fields.geometry, 0));
  if (to_solver.layout.is_divided())
    held_cells_ = upload_list(context.device, keep_near(mended, context.fields.geometry, 1));
  solid_cells_ = upload_list(context.device, find_solid_cells(*context.plan.solid, to_solver));
}

template <class T, int Dim>
TiledStage<T, Dim> TiledBodies<T, Dim>::stage_of(Moment moment, const FusedVelocities<T, Dim>& u) const {
  const Fields<T>& f = context_.fields;
  const PressureGuess<T> guess{moment.is_first_stage() ? nullptr : u.pressure, f.held_pressure, f.clock,
                               wray::span(moment.stage())};
  return {f.geometry, f.flags, walls_, u, f.velocity, guess, moment.stage(), notes_};
}

template <class T, int Dim>
void TiledBodies<T, Dim>::impose_walls(Program& program, Moment moment, const FusedVelocities<T, Dim>& u,
                                       T* divergence) const {
  const ClearSolid<T, Dim> clear{solid_cells_.items, context_.fields.cells().origin, u,
                                 moment.is_first_stage() ? context_.fields.velocity : Components<T>{}, divergence};
  for_each(program, "walls", list_of(walls_.count + solid_cells_.size),
           chain(ImposeTiledWalls<T, Dim>{stage_of(moment, u)}, walls_.count, clear));
}

template <class T, int Dim>
void TiledBodies<T, Dim>::solve(Program& program, Moment moment, const FusedVelocities<T, Dim>& u,
                                const PartialDivergence<T>& partial, T* divergence, T* solved) const {
  const Fields<T>& f = context_.fields;
  const SurfaceSolver<T, Dim>& surface = *context_.projection.surface();
  const TiledStage<T, Dim> stage = stage_of(moment, u);
  surface.note_step(program, moment);
  for_each(program, "surface divergence", list_of(cells_.size),
           MendDivergence<T, Dim>{stage, cells_.items, partial, surface.recent_dt(), divergence});
  context_.projection.direct().record(program, partial, solved, {});
  if (surface.solves() == 2) {
    surface.add_dipoles(program, solved, stage.guess, divergence);
    context_.projection.direct().record(program, partial, solved, {});
  }
  exchange_fused_pressure(program, f.geometry, solved);
  const HoldPressure<T> hold{f.cells(),        held_cells_.items,  f.flags,
                             solved,           stage.guess.before, member_of(f.clock, &Clock::dt),
                             stage.guess.span, f.held_pressure};
  for_each(program, "close the solid", list_of(walls_.count + held_cells_.size + solid_cells_.size),
           chain(CloseFaces<T, Dim>{stage, solved}, walls_.count,
                 chain(hold, held_cells_.size, ClearSolidPressure<T>{solid_cells_.items, f.cells().origin, solved})));
}

template <class T, int Dim>
StepPressure<T> TiledBodies<T, Dim>::hold_pressure(Program& program, const std::array<T*, 2>& solved) const {
  const Fields<T>& f = context_.fields;
  const double* dt = member_of(member_of(f.clock, &Clock::state), &ClockState::last_dt);
  for_each(program, "hold the pressure", f.cells(),
           HoldPressure<T>{f.cells(), nullptr, nullptr, solved[0], solved[1], dt, wray::span(wray::stages - 1),
                           f.held_pressure});
  exchange_halos(program, f.geometry, f.held_pressure);
  return {{solved[0], nullptr, nullptr}, {1, 0, 0}, dt};
}

template class TiledBodies<float, 2>;
template class TiledBodies<float, 3>;
template class TiledBodies<double, 2>;
template class TiledBodies<double, 3>;

}  // namespace millrace
