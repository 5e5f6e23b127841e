// What a member's folder holds of frames. A sweep finds that while other members still run.
#pragma once

#include <map>

#include "solver/io/frame.hpp"

namespace millrace {

/// Returns false, and may have done a part of the work, if a file is damaged. That counts as missing.
bool unless_damaged(const std::function<void()>& read);

struct MemberFrames {
  struct Frame {
    std::string file;
    double time;
    std::vector<StoredArray> fields;
  };

  explicit MemberFrames(const fs::path& folder);

  Grid grid;                             ///< of the first frame; without one it has no axes
  std::size_t count = 0;                 ///< with the missing ones
  std::map<std::size_t, Frame> on_grid;  ///< by their numbers
};

}  // namespace millrace
