// What Linux says of this process's memory.
#pragma once

#include <cstddef>

namespace millrace {

std::size_t resident_bytes();
std::size_t peak_resident_bytes();
/// What the process may add to that: the least that the machine, its control groups and `ulimit -v` leave.
std::size_t available_host_bytes();

}  // namespace millrace
