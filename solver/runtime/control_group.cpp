#include "solver/runtime/control_group.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <string>

namespace millrace {
namespace {

using std::filesystem::path;

/// `read` gets a group's folder and whether it is of version 2. It returns a positive limit if that sets one.
std::optional<double> least_limit(const path& root, const std::string& controller,
                                  const std::function<double(const path&, bool)>& read) {
  std::optional<double> least;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    std::string names = line.substr(0, line.find('/'));
    std::ranges::replace(names, ':', ',');
    if (!is_unified && names.find("," + controller + ",") == std::string::npos) continue;
    const path top = root / "sys/fs/cgroup" / (is_unified ? "" : controller);
    for (path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      if (const double limit = read(top / group, is_unified); limit > 0) least = std::min(least.value_or(limit), limit);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

std::optional<double> memory_limit(const path& root) {
  return least_limit(root, "memory", [](const path& group, bool is_unified) {
    double bytes = 0;
    std::ifstream(group / (is_unified ? "memory.max" : "memory.limit_in_bytes")) >> bytes;
    return bytes;
  });
}

std::optional<double> cpu_limit(const path& root) {
  return least_limit(root, "cpu", [](const path& group, bool is_unified) {
    double quota = 0;
    double period = 1;
    std::ifstream(group / (is_unified ? "cpu.max" : "cpu.cfs_quota_us")) >> quota >> period;
    if (!is_unified) std::ifstream(group / "cpu.cfs_period_us") >> period;
    return quota / period;
  });
}

}  // namespace millrace
