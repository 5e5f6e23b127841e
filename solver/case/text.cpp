#include "solver/case/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <memory>

#include "solver/error.hpp"

namespace millrace {
namespace {

using namespace std::string_view_literals;

/// A byte that does not fit the encoding is taken for Latin-1.
std::string converted(std::string_view bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) throw MachineError(fmt::format("iconv cannot read {}", encoding));
  const std::shared_ptr<void> converter(opened, iconv_close);
  std::string text(3 * bytes.size(), 0);
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t left = bytes.size();
  for (std::size_t room = text.size(); iconv(converter.get(), &in, &left, &out, &room) != 0 && left > 0; --left) {
    const std::string letter = converted({in++, 1}, "LATIN1");
    out = std::ranges::copy(letter, out).out;
    room -= letter.size();
  }
  text.resize(out - text.data());
  return text;
}

/// By the rule of YAML 1.2, section 5.2: a text starts with a byte-order mark, or with an ASCII character.
const char* encoding_of(std::string_view bytes) {
  const auto is_zero = [&](std::size_t at) { return at < bytes.size() && bytes[at] == 0; };
  if (is_zero(0) && is_zero(1)) return "UTF-32BE";
  if (is_zero(2) && is_zero(3)) return "UTF-32LE";
  if (bytes.starts_with("\xfe\xff") || is_zero(0)) return "UTF-16BE";
  return bytes.starts_with("\xff\xfe") || is_zero(1) ? "UTF-16LE" : "UTF-8";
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

std::string as_utf8(std::string_view bytes) { return converted(bytes, "UTF-8"); }

std::string decode_text(std::string_view bytes, const std::string& source) {
  std::string text =
      replaced(replaced(replaced(converted(bytes, encoding_of(bytes)), "\ufeff", ""), "\r\n", "\n"), "\r", "\n");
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
