#include "solver/runtime/host_memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include "solver/runtime/control_group.hpp"

namespace millrace {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// From a file with lines such as "VmRSS: 1234 kB".
std::optional<std::size_t> listed_bytes(const char* file, const std::string& key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return 1024 * std::stoull(line.substr(key.size()));
  }
  return std::nullopt;
}

std::size_t control_group_limit() {
  const std::optional<double> limit = memory_limit();
  return limit ? static_cast<std::size_t>(*limit) : unlimited;
}

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

}  // namespace

std::size_t resident_bytes() { return listed_bytes("/proc/self/status", "VmRSS:").value_or(0); }

std::size_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);  // counts the process that this one was forked from, so it comes second
  return listed_bytes("/proc/self/status", "VmHWM:").value_or(1024 * usage.ru_maxrss);
}

std::size_t available_host_bytes() {
  const std::optional<std::size_t> free = listed_bytes("/proc/meminfo", "MemAvailable:");
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({free ? *free + listed_bytes("/proc/meminfo", "SwapFree:").value_or(0) : unlimited,
                   left_of(control_group_limit(), resident_bytes()),
                   left_of(address_space.rlim_cur, listed_bytes("/proc/self/status", "VmSize:").value_or(0))});
}

}  // namespace millrace
