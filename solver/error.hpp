#pragma once

#include <stdexcept>

namespace millrace {

/// A mistake in the command line, a case or a data file. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The disk, the memory or the device failed.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace millrace
