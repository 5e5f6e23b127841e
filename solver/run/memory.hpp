// The memory that a run needs, found before any is allocated.
#pragma once

#include <string>

#include "solver/runtime/device.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

struct MemoryNeed {
  double arrays = 0;   ///< bytes on the device
  double staging = 0;  ///< on the host, for output
  std::string step_name;
  std::string why_unfused;
  int state_fields = 0;  ///< that a checkpoint holds
};

/// A generous bound; takes no time.
MemoryNeed most_memory(const Case& setup);
/// Records the case on a dry device. The step has no name if the grid is too large for that: then this is the least.
MemoryNeed count_memory(const Plan& plan, bool gpu, const Ranks& ranks = single_rank());
/// What this process holds now, with what a run adds to that besides its arrays.
double program_bytes();

/// These throw MachineError with the bytes needed and available.
void require_room(const Plan& plan, const Device& device);

void require_room(const Case& setup, const MemoryNeed& need, const Device& device);
void require_room_for_bodies(const Case& setup, int ranks = 1);
/// Throws InputError if a rank would have too many values in one field.
void require_supported_size(const Case& setup, int ranks = 1);

std::string format_bytes(double bytes);

}  // namespace millrace
