#include "solver/linear/poisson/mixed_radix_plan.hpp"

namespace millrace {
namespace {

constexpr int largest_radix = 8;

/// Empty if there are none. Among equally few, the last is as large as it can be, since a small one wastes a pass.
std::vector<int> fewest_radices(int length, int largest) {
  if (length <= largest) return {length};
  std::vector<int> best;
  for (int radix = largest; radix > 1; --radix) {
    if (length % radix != 0) continue;
    std::vector<int> radices = fewest_radices(length / radix, radix);
    if (radices.empty()) continue;
    radices.insert(radices.begin(), radix);
    if (best.empty() || radices.size() < best.size() || (radices.size() == best.size() && radices.back() > best.back()))
      best = radices;
  }
  return best;
}

}  // namespace

bool MixedRadixPlan::takes(int length) {
  return length >= shortest && length <= longest && !fewest_radices(length, largest_radix).empty();
}

MixedRadixPlan::MixedRadixPlan(int length) : radices(fewest_radices(length, largest_radix)), modes(length) {
  // A mode's position is its wave number with the digits reversed.
  std::vector<int> position_of(length);
  std::vector<int> mode_at(length);
  for (int mode = 0; mode < length; ++mode) {
    int digits = mode;
    for (const int radix : radices) {
      position_of[mode] = position_of[mode] * radix + digits % radix;
      digits /= radix;
    }
    mode_at[position_of[mode]] = mode;
  }
  const auto add_pair = [&](int mode) {
    const auto slot = static_cast<int>(pairs.size());
    const int mirror = (length - mode) % length;
    pairs.push_back({position_of[mode], position_of[mirror]});
    modes[slot] = mode;
    modes[(length - slot) % length] = mirror;
  };
  add_pair(0);
  for (int position = 1; position < length; ++position) {
    if (position < position_of[length - mode_at[position]]) add_pair(mode_at[position]);
  }
  if (length % 2 == 0) add_pair(length / 2);
}

}  // namespace millrace
