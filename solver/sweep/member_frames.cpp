#include "solver/sweep/member_frames.hpp"

#include "solver/error.hpp"
#include "solver/io/frame_series.hpp"

namespace millrace {

bool unless_damaged(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

MemberFrames::MemberFrames(const fs::path& folder) {
  for (const auto& entry : own_frames(folder / "fields")) {
    count = entry.first + 1;
    unless_damaged([&] {
      const FrameFile file(entry.second);
      if (grid.axes.empty()) grid = file.grid();
      if (file.grid() != grid) return;
      Frame frame{entry.second, file.time(), {}};
      for (const std::string& name : file.field_names()) frame.fields.push_back(file.file().locate("/fields/" + name));
      on_grid[entry.first] = std::move(frame);
    });
  }
}

}  // namespace millrace
