#pragma once

#include <stdexcept>

namespace millrace {

/// A mistake in the command line, a case or a data file. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A file that only a later release can read. It is sound, so it must never be replaced as if it were damaged.
struct NewerFormatError : InputError {
  using InputError::InputError;
};

/// The disk, the memory or the device failed.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace millrace
