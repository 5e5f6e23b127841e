// One particle, as the device and a checkpoint hold it.
#pragma once

#include "kernels/point.hpp"

namespace millrace {

/// Aligned, so that a GPU moves it in half as many loads and stores.
struct alignas(16) Particle {
  // Its `fate`.
  static constexpr int waiting = 0;
  static constexpr int airborne = 1;
  static constexpr int stuck = 2;
  static constexpr int left = 3;

  Point position, velocity;  ///< in the case's order of axes
  double release;            ///< its time
  double fate;
  Point fluid;     ///< the velocity that it last met
  double sampled;  ///< the time of that
};

constexpr int particle_size = sizeof(Particle) / sizeof(double);

}  // namespace millrace
