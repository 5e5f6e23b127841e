// A frame or a checkpoint of which each rank writes its own part.
//
// The first rank reserves the large datasets in an HDF5 file with a temporary name. Each rank then writes its entries
// straight to their bytes. Once all have, the first completes the file as it would write any other.
#pragma once

#include "solver/io/frame.hpp"

namespace millrace {

/// A dataset with an entry for each cell or face, of the grid or of one of its layers. The source's name is its path.
struct GridArray {
  FieldSource source;
  Block cells;
};

enum class SharedKind : std::uint8_t { frame, checkpoint, final_state };

fs::path shared_path(const fs::path& folder, SharedKind kind);

/// Returns the place of each array's first byte.
std::vector<double> reserve_arrays(const fs::path& path, bool has_checksum, const std::vector<GridArray>& arrays,
                                   int dimensions);

/// Those of the `own` cells, and of their high faces; and those of the box's low faces beside them.
void write_own_entries(const fs::path& path, const std::vector<GridArray>& arrays, const std::vector<double>& places,
                       const Block& own);

/// Completes `begun` if that exists, or else makes a new file. It appears whole or not at all.
void write_or_complete(const fs::path& path, const fs::path& begun, bool is_checkpoint,
                       const std::function<void(Hdf5File&)>& write);

}  // namespace millrace
