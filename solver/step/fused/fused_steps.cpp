#include "solver/step/fused/fused_steps.hpp"

namespace millrace {

template <class T, int Dim>
FusedChoice choose_fused_step(const Context<T, Dim>& context, [[maybe_unused]] const Terms<T, Dim>& terms) {
  if (!context.device.traits().gpu || context.plan.setup.path != Path::automatic) return {};
#if MILLRACE_CUDA
  if (context.device.rank_count() > 1 && Dim == 2) return refuse_to_fuse("a 2D case on several ranks");
  if (context.device.rank_count() > 1 && context.plan.has_implicit_viscosity())
    return refuse_to_fuse("implicit diffusion on several ranks");
  if (context.projection.is_iterated()) return refuse_to_fuse("an iterated pressure");
  if (context.plan.solid != nullptr && context.plan.has_implicit_viscosity())
    return refuse_to_fuse("implicit diffusion among bodies");
  for (const auto& term : terms) {
    if (!term->can_fuse()) return refuse_to_fuse(term->name());
  }
  if constexpr (Dim == 2) {
    if (auto strips = make_strip_step(context, terms)) return {std::move(strips), ""};
  }
  return make_tile_step(context, terms);
#else
  return {};
#endif
}

template FusedChoice choose_fused_step(const Context<float, 2>&, const Terms<float, 2>&);
template FusedChoice choose_fused_step(const Context<float, 3>&, const Terms<float, 3>&);
template FusedChoice choose_fused_step(const Context<double, 2>&, const Terms<double, 2>&);
template FusedChoice choose_fused_step(const Context<double, 3>&, const Terms<double, 3>&);

}  // namespace millrace
