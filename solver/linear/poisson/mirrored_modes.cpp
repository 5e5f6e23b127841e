#include "solver/linear/poisson/mirrored_modes.hpp"

namespace millrace {

std::optional<MirroredModes> find_mirrored_modes(const AxisOperator& op, bool sizes_only) {
  constexpr int shortest = 32;
  constexpr double rounding = 4e-16;
  const int n = op.size();
  if (n < shortest || n % 2 != 0 || op.on_faces || op.fixed_low != op.fixed_high) return std::nullopt;
  const std::vector<double>& faces = op.axis.faces();
  const double scale = std::abs(op.axis.low()) + std::abs(op.axis.high());
  for (int i = 1; i <= n / 2 && !op.axis.is_uniform(); ++i) {
    if (std::abs((faces[i] - faces[0]) - (faces[n] - faces[n - i])) > 2 * rounding * scale) return std::nullopt;
  }
  const auto half = [&](int first) {
    if (op.axis.is_uniform()) return uniform_axis({0, op.axis.length() / 2}, n / 2);
    return Axis({faces.begin() + first, faces.begin() + first + n / 2 + 1});
  };
  // An odd mode is zero in the middle, and at the ends of a periodic axis too.
  return MirroredModes{{find_modes({half(0), false, op.fixed_low, false}, sizes_only),
                        find_modes({half(n / 2), false, true, op.fixed_high || op.periodic}, sizes_only)}};
}

}  // namespace millrace
