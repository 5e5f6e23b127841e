#include "solver/step/fused/fused_steps.hpp"

namespace millrace {

template <class T, int Dim>
FusedChoice choose_fused_step(const Context<T, Dim>& context, [[maybe_unused]] const Terms<T, Dim>& terms) {
  if (!context.device.traits().gpu || context.plan.setup.path != Path::automatic) return {};
#if MILLRACE_CUDA
  const auto refuse = [](const std::string& what) {
    return FusedChoice{nullptr, "the fused steps do not take " + what};
  };
  if (context.device.rank_count() > 1) return refuse("several ranks");
  if (terms.begin() != terms.end()) return refuse((*terms.begin())->name());
  if (!context.problem.patches.empty()) return refuse("patches");
  if (context.plan.has_implicit_viscosity()) return refuse("implicit diffusion");
  if constexpr (Dim == 2) {
    if (auto strips = make_strip_step(context)) return {std::move(strips), ""};
  }
  if (auto tiles = make_tile_step(context)) return {std::move(tiles), ""};
  return refuse("such faces on such a grid");
#else
  return {};
#endif
}

template FusedChoice choose_fused_step(const Context<float, 2>&, const Terms<float, 2>&);
template FusedChoice choose_fused_step(const Context<float, 3>&, const Terms<float, 3>&);
template FusedChoice choose_fused_step(const Context<double, 2>&, const Terms<double, 2>&);
template FusedChoice choose_fused_step(const Context<double, 3>&, const Terms<double, 3>&);

}  // namespace millrace
