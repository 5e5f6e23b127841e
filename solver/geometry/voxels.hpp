// Segmented images, such as scans of rock.
#pragma once

#include <filesystem>

#include "solver/grid/grid.hpp"

namespace millrace {

struct Voxels {
  int dimensions = 0;
  Int3 count{1, 1, 1};
  std::vector<bool> solid;  ///< x runs fastest

  /// False outside the image.
  bool is_solid(Int3 at) const {
    for (int d = 0; d < 3; ++d) {
      if (at[d] < 0 || at[d] >= count[d]) return false;
    }
    return solid[number(at)];
  }
  std::size_t number(Int3 at) const { return (static_cast<std::size_t>(at[2]) * count[1] + at[1]) * count[0] + at[0]; }
};

// What is not zero is solid. These throw InputError.

/// By its extension, which .gz may follow.
Voxels read_voxels(const std::filesystem::path& file);
/// A NumPy array with the axes (z, y, x) or (y, x).
Voxels parse_npy(std::string_view bytes);
/// The picture's top row has the greatest y.
Voxels parse_png(std::string_view bytes);

}  // namespace millrace
