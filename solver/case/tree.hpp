// A YAML document as plain text values that remember where they were written.
#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>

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

/// Resolves anchors and merge keys. Throws InputError on bad syntax, a repeated key, or a document past the limits.
Tree parse_yaml(const std::string& text, const std::string& file_name);

/// Applies one `--set KEY=VALUE`.
void apply_override(Tree& root, const std::string& assignment);

std::string to_yaml(const Tree& root);

}  // namespace millrace
