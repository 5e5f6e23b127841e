#include "solver/case/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace millrace {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = a[i - 1] == b[j - 1] ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::optional<std::string> close_name(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t longest_compared = 64;
  const std::string typed = lower_case(name.substr(0, longest_compared));
  std::optional<std::string> best;
  std::size_t least = typed.size() / 3 + 2;
  for (const std::string& candidate : known) {
    const std::string lower = lower_case(candidate.substr(0, longest_compared));
    const std::size_t distance = edit_distance(typed, lower);
    if (distance < least && distance < std::max(typed.size(), lower.size())) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  const std::string choices = fmt::format("choices are: {}", fmt::join(known, ", "));
  const auto close = close_name(name, known);
  return close ? fmt::format("did you mean '{}'? The {}", *close, choices) : "the " + choices;
}

}  // namespace millrace
