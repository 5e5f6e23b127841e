// The fields of a stored frame, and those that follow from them.
#pragma once

#include <memory>
#include <optional>

#include "solver/io/frame.hpp"

namespace millrace {

/// A frame of either format. One of VTK's is read through a scratch copy.
class StoredFrame {
 public:
  explicit StoredFrame(const fs::path& path);
  const FrameFile& operator*() const { return *frame_; }
  const FrameFile* operator->() const { return frame_.get(); }

 private:
  std::optional<ScratchFolder> scratch_;
  std::unique_ptr<FrameFile> frame_;
};

/// A file itself; of a run's folder, the last state. Throws InputError if there is none.
fs::path last_state(const fs::path& path);

/// A stored field; `speed`, `vorticity` or `q_criterion`, from the velocity; `p`; or one component, as in `u` or
/// `vorticity_x`. Throws InputError, with the choices, if the frame has no such field.
Field find_field(const FrameFile& frame, const std::string& name, const Block& block);
inline Field find_field(const FrameFile& frame, const std::string& name) {
  return find_field(frame, name, {{}, frame.grid().cells()});
}

/// Its `speed`, `u`, `v` or `w`; for any other name, no values.
Field from_velocity(const Field& velocity, const std::string& name);

/// A vector's length, and a scalar as it is.
Field magnitude(Field field);

/// With these fields, or else with the stored ones.
FrameContent content_of(const FrameFile& frame, const std::vector<std::string>& names = {});

}  // namespace millrace
