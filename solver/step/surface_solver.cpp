#include "solver/step/surface_solver.hpp"

#include <map>

#include "solver/runtime/halos.hpp"
#include "solver/runtime/player.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
SurfaceSolver<T, Dim>::SurfaceSolver(Program& prepare, const Plan& plan, const Fields<T>& fields,
                                     const DirectSolver<T, Dim>& direct)
    : fields_(fields), direct_(direct), recent_dt_(prepare.device().allocate<double>(1)) {
  Device& device = prepare.device();
  std::vector<double> scales;
  const std::vector<PatchWeight> weights = find_patch_weights(*plan.solid, plan.pressure, scales);
  size_ = static_cast<int>(scales.size());
  upload_lists(device, plan, weights);
  if (size_ == 0) return;
  const std::size_t size = size_;
  matrix_ = device.allocate<T>(size * size);
  leaks_ = device.allocate<T>(size);
  shares_ = device.rank_count() > 1 ? device.allocate<T>(size * device.rank_count()) : leaks_;
  dipoles_ = device.allocate<T>(size);
  find_matrix(prepare, weights, scales);
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::upload_lists(Device& device, const Plan& plan, const std::vector<PatchWeight>& weights) {
  const Renumbering to_solver{plan.order, fields_.cells()};
  std::vector<std::vector<SparseEntry<T>>> of_patches(size_);
  std::vector<std::vector<SparseEntry<T>>> of_cells;
  std::vector<Int3> cells;
  std::map<Int3, std::size_t> places;
  const auto row_of = [&](Int3 at) -> auto& {
    const auto [place, is_new] = places.try_emplace(at, cells.size());
    if (is_new) cells.push_back(to_solver.cell(at));
    of_cells.resize(cells.size());
    return of_cells[place->second];
  };
  for (const SurfaceCell& cell : plan.pressure.cells) {
    if (to_solver.owns(cell.at)) row_of(cell.at);
  }
  for (const PatchWeight& entry : weights) {
    if (!to_solver.owns(entry.cell)) continue;
    of_patches[entry.patch].push_back({fields_.cells()(to_solver.cell(entry.cell)), T(entry.weight)});
    row_of(entry.cell).push_back({entry.patch, T(-entry.weight / plan.problem().grid.cell_volume(entry.cell))});
  }
  cells_ = upload_list(device, cells);
  cell_rows_ = upload_rows(device, of_cells);
  patch_rows_ = upload_rows(device, of_patches);
}

/// Each column takes a solve for one unit dipole.
template <class T, int Dim>
void SurfaceSolver<T, Dim>::find_matrix(Program& prepare, const std::vector<PatchWeight>& weights,
                                        const std::vector<double>& scales) {
  constexpr double noise = sizeof(T) == 8 ? 1e-10 : 1e-5;
  Device& device = prepare.device();
  Program respond(device);
  solve(respond, Moment::present(), dipoles_);
  measure_patches(respond, direct_.pressure(), {});
  prepare.add(Operation::Kind::library, "capacitance matrix", [=, this, &device](const Launch&) {
    const std::size_t size = size_;
    const auto player = make_host_player(respond);
    std::vector<double> matrix(size * size);
    for (std::size_t j = 0; j < scales.size(); ++j) {
      std::vector<T> column(size);
      column[j] = 1;
      device.copy(dipoles_, column.data(), size * sizeof(T));
      player->play();
      device.copy(column.data(), leaks_, size * sizeof(T));
      for (std::size_t i = 0; i < size; ++i) matrix[j * size + i] = -column[i];
    }
    for (const PatchWeight& entry : weights) {
      if (entry.cells_patch >= 0)
        matrix[entry.cells_patch * size + entry.patch] += entry.weight * scales[entry.cells_patch];
    }
    invert_filtered(matrix, size_, noise);
    const std::vector<T> rounded(matrix.begin(), matrix.end());
    device.copy(matrix_, rounded.data(), rounded.size() * sizeof(T));
  });
}

/// Outside a stage, the dipoles are the only sources.
template <class T, int Dim>
void SurfaceSolver<T, Dim>::solve(Program& program, Moment moment, const T* dipoles) const {
  const Fields<T>& f = fields_;
  T* const phi = direct_.pressure();
  if (moment.is_stage()) {
    for_each(program, "divergence", f.cells(), MaskedDivergence<T, Dim>{f.geometry, f.flags, f.predicted, phi});
  } else {
    for_each(program, "no divergence", f.cells(), ZeroField<T>{f.cells(), phi});
  }
  for_each(program, "surface sources", list_of(cells_.size),
           AddSurfaceSources<T, Dim>{f.geometry, f.flags, cells_.items, cell_rows_, dipoles, f.velocity, f.clock,
                                     moment.is_stage() ? recent_dt_ : nullptr, moment.stage(), phi});
  direct_.record(program);
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::measure_patches(Program& program, const T* solved, const PressureGuess<T>& guess) const {
  const Device& device = program.device();
  sum_rows(program, "patch leaks", size_,
           MeasurePatches<T>{patch_rows_, solved, guess, element_of(shares_, Offset{device.rank()} * size_)});
  if (device.rank_count() == 1) return;
  program.gather("gather leaks", shares_, size_ * sizeof(T));
  for_each(program, "merge leaks", list_of(size_), SumParts<T>{shares_, device.rank_count(), size_, leaks_});
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::find_dipoles(Program& program, const T* solved, const PressureGuess<T>& guess) const {
  measure_patches(program, solved, guess);
  sum_rows(program, "dipoles", size_, MultiplySymmetric<T>{matrix_, leaks_, size_, dipoles_});
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::record(Program& program, Moment stage) const {
  note_step(program, stage);
  exchange_halos(program, fields_.geometry, fields_.predicted[Dim - 1], {1, 1, 0});
  solve(program, stage, nullptr);
  if (size_ == 0) return;
  find_dipoles(program, direct_.pressure(), {});
  solve(program, stage, dipoles_);
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::note_step(Program& program, Moment stage) const {
  if (stage.is_first_stage()) once(program, "note the step", NoteRecentStep{fields_.clock, recent_dt_});
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::add_dipoles(Program& program, const T* solved, const PressureGuess<T>& guess,
                                        T* divergence) const {
  const Fields<T>& f = fields_;
  find_dipoles(program, solved, guess);
  for_each(program, "surface sources", list_of(cells_.size),
           AddSurfaceSources<T, Dim>{
               f.geometry, f.flags, cells_.items, cell_rows_, dipoles_, {}, nullptr, nullptr, 0, divergence});
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::take(Program& program, const T* phi) const {
  for_each(program, "take phi", fields_.cells(), CopyField<T>{fields_.cells(), phi, direct_.pressure()});
}

template <class T, int Dim>
void SurfaceSolver<T, Dim>::find_mean(Program& program, double inverse_volume, double* mean) const {
  if (inverse_volume == 0) return;
  reduce(program, "mean of phi", fields_.cells(),
         FindFluidMean<T, Dim>{fields_.geometry, fields_.flags, direct_.pressure(), inverse_volume, mean});
}

template class SurfaceSolver<float, 2>;
template class SurfaceSolver<float, 3>;
template class SurfaceSolver<double, 2>;
template class SurfaceSolver<double, 3>;

}  // namespace millrace
