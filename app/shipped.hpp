#pragma once

#include "solver/io/files.hpp"

namespace millrace {

/// Of the shipped cases, their files and the schema. A program that was moved on its own unpacks them into the user's
/// cache.
fs::path shipped_folder();

}  // namespace millrace
