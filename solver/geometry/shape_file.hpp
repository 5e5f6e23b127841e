// The files that shapes come from, gzipped or not.
#pragma once

#include <filesystem>

#include "solver/case/spelling.hpp"
#include "solver/error.hpp"

namespace millrace {

/// Throws InputError.
std::string read_unpacked(const std::filesystem::path& file);

/// Returns `parse(bytes, extension)`, and puts the file's name before any error. The extension is in lower case, with
/// its dot and without a last ".gz".
template <class Parse>
auto parse_shape_file(const std::filesystem::path& file, const Parse& parse) {
  try {
    const std::filesystem::path name = lower_case(file.filename().string());
    return parse(read_unpacked(file), (name.extension() == ".gz" ? name.stem() : name).extension().string());
  } catch (const InputError& error) {
    throw InputError(file.string() + ": " + error.what());
  }
}

}  // namespace millrace
