#include "solver/error.hpp"
#include "solver/geometry/voxels.hpp"

namespace millrace {

Voxels parse_png(std::string_view /*bytes*/) {
  throw InputError("this build has no libpng; save the image as a NumPy array, in a .npy file");
}

}  // namespace millrace
