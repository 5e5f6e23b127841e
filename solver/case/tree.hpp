// A YAML document as plain text values that remember where they were written.
#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

struct Tree {
  enum class Kind : std::uint8_t { null, text, list, map };

  Kind kind = Kind::null;
  std::string key;     ///< in the parent, if that is a map
  std::string origin;  ///< "case.yaml:12", or the --set that wrote it
  std::string text;
  std::list<Tree> children;  ///< a list, so that adding one moves no other

  Tree* find(std::string_view name);
};

/// Reading stops once a case has this many mistakes.
constexpr std::size_t most_problems = 100;

/// Resolves anchors and merge keys. Throws InputError on bad syntax, or a document past the limits. Mistakes that
/// reading can go on from, such as a repeated key, are added to `problems`.
Tree parse_yaml(const std::string& text, const std::string& file_name, std::vector<std::string>& problems);

/// Applies one `--set KEY=VALUE`.
void apply_override(Tree& root, const std::string& assignment, std::vector<std::string>& problems);

std::string to_yaml(const Tree& root);

}  // namespace millrace
