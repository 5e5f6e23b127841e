// The picture that a run leaves of its last state.
#pragma once

#include <filesystem>

#include "solver/geometry/body_geometry.hpp"

namespace millrace {

/// Beside the state's file. `solid` may be null.
void draw_last_state(const std::filesystem::path& state, const Case& setup, const BodyGeometry* solid);

}  // namespace millrace
