// The limits that containers and batch systems set, on the process's control group or on one above.
#pragma once

#include <filesystem>
#include <optional>

namespace millrace {

/// `root` holds proc/ and sys/.
std::optional<double> memory_limit(const std::filesystem::path& root = "/");
/// In cores.
std::optional<double> cpu_limit(const std::filesystem::path& root = "/");

}  // namespace millrace
