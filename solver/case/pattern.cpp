#include "solver/case/pattern.hpp"

#include <regex>

namespace millrace {

std::optional<std::vector<std::string>> match_groups(const std::string& text, const char* pattern) {
  std::smatch groups;
  if (!std::regex_match(text, groups, std::regex(pattern))) return std::nullopt;
  return std::vector<std::string>(groups.begin() + 1, groups.end());
}

std::string replace_matches(const std::string& text, const char* pattern, const std::string& replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

}  // namespace millrace
