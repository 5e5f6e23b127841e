#pragma once

#include "solver/runtime/program.hpp"

namespace millrace {

struct LaunchShape {
  Int3 grid{1, 1, 1};
  Int3 block{1, 1, 1};
  int shared_bytes = 0;
  int cluster = 1;  ///< blocks along x
};

/// Records a CUDA kernel whose one parameter has these bytes, one part after the other.
void record_kernel(Program& program, std::string_view name, const void* kernel, const LaunchShape& shape,
                   std::span<const std::byte> head, std::span<const std::byte> tail = {});

template <class Argument>
void launch(Program& program, std::string_view name, void (*kernel)(Argument), const LaunchShape& shape,
            const Argument& argument) {
  record_kernel(program, name, reinterpret_cast<const void*>(kernel), shape, bytes_of(argument));
}

/// An empty kernel, built as all the others are: loading it shows whether a card can run this build.
const void* probe_kernel();

}  // namespace millrace
