// A harness defines fuzz(). It may throw InputError; anything else that goes wrong is a finding.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "solver/error.hpp"

namespace millrace {

void fuzz(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace millrace

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers): libFuzzer's entry, once in each harness
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    millrace::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const millrace::InputError& error) {
    millrace::require(error.what()[0] != 0);
  }
  return 0;
}
