// Regular expressions, in one place because <regex> takes seconds to compile.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace millrace {

/// The pattern's groups, from the first, if it matches the whole text. A group that took no part is empty.
std::optional<std::vector<std::string>> match_groups(const std::string& text, const char* pattern);

/// Replaces every match. In the replacement, $1 is the first group and $$ is a dollar.
std::string replace_matches(const std::string& text, const char* pattern, const std::string& replacement);

}  // namespace millrace
