// The parsers of mesh files. Each keeps coordinates as precisely as the file has them, and throws InputError.
#pragma once

#include <string>
#include <string_view>

#include "solver/geometry/mesh.hpp"

namespace millrace {

Mesh parse_any_stl(std::string_view bytes);
Mesh parse_obj(std::string_view bytes);
Mesh parse_ply(std::string_view bytes);

/// A text, word by word.
class Words {
 public:
  explicit Words(std::string_view text) : text_(text) {}

  /// In lower case; empty at the end.
  std::string next();
  /// Whether no word is left before the next line.
  bool ends_line() const;
  /// Moves to the end of the line, or to `stop` if that comes first.
  void skip_line(std::string_view stop = "\n");
  /// With a decimal point or, as some locales write it, a comma.
  double number(std::string word) const;

  std::size_t position() const { return at_; }
  bool is_at_end() const { return at_ == text_.size(); }
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

/// Polygons that name their corners, counted from 0.
struct Polygons {
  std::vector<Point> vertices;
  std::vector<std::int64_t> all_corners;
  std::vector<std::size_t> sizes;

  void add(const std::vector<std::int64_t>& corners);
  Mesh mesh() const;
};

}  // namespace millrace
