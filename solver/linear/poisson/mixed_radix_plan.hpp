// How the GPU transforms a length that is no power of two: see kernels/tuned/mixed_radix.cuh.
#pragma once

#include <array>
#include <vector>

namespace millrace {

struct MixedRadixPlan {
  /// Short axes are cheaper as dense products, and long ones leave no room in shared memory.
  static constexpr int shortest = 13;
  static constexpr int longest = 4096;

  static bool takes(int length);

  explicit MixedRadixPlan(int length);

  std::vector<int> radices;               ///< as few as there can be, the largest first
  std::vector<std::array<int, 2>> pairs;  ///< where the FFT leaves the modes of slots q and n - q
  std::vector<int> modes;                 ///< the wave number in each slot
};

}  // namespace millrace
