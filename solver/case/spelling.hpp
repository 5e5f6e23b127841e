// Finds the name that a user probably meant.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

std::string lower_case(std::string_view text);

/// The nearest of `known`, if it is near enough to be a slip of the hand.
std::optional<std::string> close_name(std::string_view name, const std::vector<std::string>& known);

/// "did you mean 'cells'? The choices are: ...", with the question only if a name is close.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace millrace
