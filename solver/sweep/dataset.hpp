// dataset.h5: the members' frames, stacked without a copy. docs/sweeps.md gives the format.
#pragma once

#include "solver/sweep/members.hpp"

namespace millrace {

/// Members whose frames have another grid than the first's go to dataset_2.h5, and so on.
void write_datasets(const Members& members);
void remove_datasets(const std::filesystem::path& directory);

}  // namespace millrace
