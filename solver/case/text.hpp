// Text files as editors and spreadsheets save them.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace millrace {

/// Throws InputError if the file cannot be read, or has more than that many mebibytes.
std::string read_bytes(const std::filesystem::path& file, std::size_t most_mebibytes);

std::string replaced(const std::string& text, std::string_view from, std::string_view to);

/// Takes whatever is not UTF-8 for Latin-1.
std::string as_utf8(std::string_view bytes);

/// UTF-8 with plain line ends and no byte-order mark, from UTF-8, UTF-16, UTF-32 or Latin-1. Throws InputError, with
/// the `source`, if the bytes are no text.
std::string decode_text(std::string_view bytes, const std::string& source);

/// The text of a case's file, in UTF-8.
std::string read_case_text(const std::filesystem::path& file);

/// With plain spaces and minus signs for those that a word processor sets.
std::string without_typography(std::string text);

}  // namespace millrace
