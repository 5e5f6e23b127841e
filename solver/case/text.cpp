#include "solver/case/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>

#include "solver/error.hpp"

namespace millrace {
namespace {

using namespace std::string_view_literals;

void append_utf8(std::string& text, char32_t code) {
  const int followers =
      static_cast<int>(code >= 0x80) + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>(followers == 0 ? code : 0xff80 >> followers | code >> 6 * followers);
  for (int i = followers - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

bool is_character(char32_t code) {
  return code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) && (code | 1) != 0xffff;
}

/// Of the character with which the bytes start, or 0 if that is malformed.
std::size_t utf8_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  const std::size_t length = std::max(1, std::countl_one(lead));
  if (lead < 0x80) return 1;
  if (length > std::min<std::size_t>(4, bytes.size())) return 0;
  char32_t code = lead & 0x7f >> length;
  for (std::size_t i = 1; i < length; ++i) code = code << 6 | (bytes[i] & 0x3f);
  std::string again;
  append_utf8(again, code);
  return is_character(code) && bytes.starts_with(again) ? length : 0;
}

std::string from_wide(std::string_view bytes, std::size_t width, bool is_big_endian) {
  const auto unit = [&](std::size_t at) {
    char32_t code = 0;
    for (std::size_t i = 0; i < width; ++i)
      code = code << 8 | static_cast<unsigned char>(bytes[at + (is_big_endian ? i : width - 1 - i)]);
    return code;
  };
  std::string text;
  for (std::size_t at = 0; at + width <= bytes.size(); at += width) {
    char32_t code = unit(at);
    if (code >> 10 == 0xd800 >> 10 && at + 2 * width <= bytes.size() && unit(at + width) >> 10 == 0xdc00 >> 10) {
      at += width;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_utf8(text, is_character(code) ? code : 0xfffd);
  }
  return text;
}

/// Without a mark, the zeros of a first plain letter tell the width.
std::string from_any_encoding(std::string_view bytes) {
  const auto is_zero = [&](std::size_t at) { return at < bytes.size() && bytes[at] == 0; };
  if (is_zero(0) && is_zero(1)) return from_wide(bytes, 4, true);
  if (is_zero(2) && is_zero(3)) return from_wide(bytes, 4, false);
  if (bytes.starts_with("\xfe\xff") || is_zero(0)) return from_wide(bytes, 2, true);
  if (bytes.starts_with("\xff\xfe") || is_zero(1)) return from_wide(bytes, 2, false);
  return as_utf8(bytes);
}

}  // namespace

std::string replaced(const std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  return result.append(text, done);
}

std::string read_bytes(const std::filesystem::path& file, std::size_t most_mebibytes) {
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("cannot read {}: {}", file.string(), cause));
  };
  const std::string too_large = fmt::format("such a file may have at most {} MiB", most_mebibytes);
  std::error_code no_size;
  if (std::filesystem::is_directory(file, no_size)) fail("it is a folder");
  if (const auto size = std::filesystem::file_size(file, no_size); !no_size && size > most_mebibytes << 20)
    fail(too_large);
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail(std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> piece{};
  while (stream.read(piece.data(), piece.size()).gcount() > 0) {
    bytes.append(piece.data(), stream.gcount());
    if (bytes.size() > most_mebibytes << 20) fail(too_large);
  }
  if (stream.bad()) fail(std::strerror(errno));
  return bytes;
}

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = utf8_length(bytes);
    if (length == 0) append_utf8(text, static_cast<unsigned char>(bytes[0]));
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string decode_text(std::string_view bytes, const std::string& source) {
  std::string text = replaced(replaced(replaced(from_any_encoding(bytes), "\ufeff", ""), "\r\n", "\n"), "\r", "\n");
  text.erase(text.find_last_not_of("\x1a\0"sv) + 1);  // old marks of a file's end
  const auto control =
      std::ranges::find_if(text, [](unsigned char c) { return c < ' ' && c != '\t' && c != '\n' && c != '\f'; });
  if (control == text.end()) return text;
  throw InputError(fmt::format("{}:{}: this is no text file: it holds the control character {}", source,
                               1 + std::count(text.begin(), control, '\n'), static_cast<int>(*control)));
}

std::string read_case_text(const std::filesystem::path& file) {
  constexpr std::size_t most_mebibytes = 1;
  return decode_text(read_bytes(file, most_mebibytes), file.string());
}

std::string without_typography(std::string text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return text;
  for (const char* space : {"\u00a0", "\u2009", "\u202f"}) text = replaced(text, space, " ");
  return replaced(replaced(text, "\u2212", "-"), "\u200b", "");
}

}  // namespace millrace
