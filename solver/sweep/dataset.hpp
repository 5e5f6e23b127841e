// dataset.h5: the members' frames and final states, stacked. docs/sweeps.md gives the format.
#pragma once

#include "solver/sweep/member_frames.hpp"
#include "solver/sweep/members.hpp"

namespace millrace {

/// Members whose frames have another grid than the first's go to dataset_2.h5, and so on. If it `links`, the frames
/// stay in their folders. Returns a warning, and writes nothing, if that would lose frames that only a dataset still
/// holds. It finds the frames of the members that are not `known`.
std::string write_datasets(const Members& members, std::map<std::size_t, MemberFrames> known, bool links);
void remove_datasets(const std::filesystem::path& directory);

}  // namespace millrace
