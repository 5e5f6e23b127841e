// A CRC-32 of a whole HDF5 file, kept in its user block. It is tested before HDF5 reads a byte, since a damaged file
// can hang or crash that library.
#pragma once

#include "solver/io/files.hpp"

namespace millrace {

/// The size of the user block, at the start of the file.
constexpr std::size_t checksum_bytes = 512;

/// Of any whole file; 0 if there is none.
std::uint32_t checksum_of(const fs::path& path);

/// Throws MachineError.
void add_checksum(const fs::path& path);
/// Throws InputError if the file is damaged. One that another program has rewritten without a user block passes.
void verify_checksum(const fs::path& path);

}  // namespace millrace
