// Stanford PLY, as text or binary of either byte order. Of its elements, only the vertices and the faces count.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "solver/error.hpp"
#include "solver/geometry/mesh_formats.hpp"

namespace millrace {
namespace {

struct NumberType {
  std::array<std::string_view, 2> names;
  std::size_t size;
  double (*load)(const char* bytes, bool big_endian);
};

template <class Number>
constexpr NumberType number_type(std::string_view name, std::string_view sized_name) {
  return {{name, sized_name}, sizeof(Number), [](const char* bytes, bool big_endian) {
            std::array<char, sizeof(Number)> number{};
            std::copy_n(bytes, number.size(), number.begin());
            if (big_endian) std::ranges::reverse(number);
            return static_cast<double>(std::bit_cast<Number>(number));
          }};
}

constexpr std::array number_types{
    number_type<std::int8_t>("char", "int8"),    number_type<std::uint8_t>("uchar", "uint8"),
    number_type<std::int16_t>("short", "int16"), number_type<std::uint16_t>("ushort", "uint16"),
    number_type<std::int32_t>("int", "int32"),   number_type<std::uint32_t>("uint", "uint32"),
    number_type<float>("float", "float32"),      number_type<double>("double", "float64")};

class PlyReader {
 public:
  explicit PlyReader(std::string_view bytes) : bytes_(bytes), words_(bytes) {}

  Mesh read() {
    read_header();
    for (const Element& element : elements_) {
      for (std::int64_t i = 0; i < element.count && !element.properties.empty(); ++i) read_item(element);
    }
    return polygons_.mesh();
  }

 private:
  struct Property {
    std::optional<NumberType> count;  ///< of a list
    NumberType type;
    std::string name;
  };
  struct Element {
    std::string name;
    std::int64_t count;
    std::vector<Property> properties;
  };

  NumberType type_named(const std::string& name) const {
    for (const NumberType& type : number_types) {
      if (std::ranges::count(type.names, name) > 0) return type;
    }
    words_.fail(fmt::format("'{}' is no type of PLY's", name.substr(0, 20)));
  }

  static std::int64_t whole(double value) {
    if (!(value >= 0 && value < 1e15) || value != std::floor(value))
      throw InputError(fmt::format("the file is damaged: {} stands for a count or a vertex", value));
    return static_cast<std::int64_t>(value);
  }

  void read_header() {
    if (!words_.next().ends_with("ply")) words_.fail("a PLY file starts with 'ply'");
    for (std::string word = words_.next(); word != "end_header"; words_.skip_line(), word = words_.next()) {
      if (word.empty()) words_.fail("the file is truncated: expected 'end_header'");
      if (word == "format") {
        format_ = words_.next();
      } else if (word == "element") {
        elements_.push_back({words_.next(), whole(words_.number(words_.next())), {}});
      } else if (word == "property" && !elements_.empty()) {
        word = words_.next();
        const auto count = word == "list" ? std::optional(type_named(words_.next())) : std::nullopt;
        elements_.back().properties.push_back({count, type_named(count ? words_.next() : word), words_.next()});
      }
    }
    if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian")
      words_.fail(fmt::format("the format '{}' is unknown", format_.substr(0, 20)));
    words_.skip_line();
    const bool has_crlf = bytes_.substr(0, words_.position()).find("\r\n") != std::string::npos;
    at_ = words_.position() + (has_crlf ? 2 : 1);
  }

  double next(const NumberType& type) {
    const std::string word = format_ == "ascii" ? words_.next() : "";
    if (!word.empty()) return words_.number(word);
    if (format_ == "ascii" || at_ + type.size > bytes_.size())
      throw InputError("the file is truncated: it has fewer items than its header says");
    at_ += type.size;
    return type.load(&bytes_[at_ - type.size], format_ == "binary_big_endian");
  }

  void read_item(const Element& element) {
    if (element.name == "vertex") polygons_.vertices.emplace_back();
    for (const auto& [count, type, name] : element.properties) {
      const bool is_polygon = element.name == "face" && (name == "vertex_indices" || name == "vertex_index");
      const bool is_coordinate = element.name == "vertex" && (name == "x" || name == "y" || name == "z");
      corners_.clear();
      for (std::int64_t left = count ? whole(next(*count)) : 1; left > 0; --left) {
        const double value = next(type);
        if (is_polygon) corners_.push_back(whole(value));
        if (is_coordinate) polygons_.vertices.back()[name[0] - 'x'] = value;
      }
      polygons_.add(corners_);
    }
  }

  std::string_view bytes_;
  Words words_;
  std::size_t at_ = 0;  ///< in a binary file
  std::string format_;
  std::vector<Element> elements_;
  std::vector<std::int64_t> corners_;
  Polygons polygons_;
};

}  // namespace

Mesh parse_ply(std::string_view bytes) { return PlyReader(bytes).read(); }

}  // namespace millrace
