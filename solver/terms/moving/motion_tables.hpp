// The moving bodies on the device.
#pragma once

#include "kernels/motion/dynamics.hpp"
#include "solver/step/lists.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// Each list has the moving bodies first, and then the fixed ones that they might meet.
struct MotionTables {
  MotionTables(Device& device, const Plan& plan);

  int moving_count;
  int count;
  const BodyTraits* traits;
  BodyFrame* frames;
  MotionRecord* records;
  Feeler* feelers;
  int feeler_count;
  DeviceList<int> body_of_segment;
  const int* first_segment;
  int depth;  ///< of a column
};

}  // namespace millrace
