#include "solver/step/fused/strip_step.cuh"

namespace millrace {

template std::unique_ptr<Step> make_strip_step(const Context<double, 2>&, const Terms<double, 2>&);

}  // namespace millrace
