// A plan, fitted to the state that its run starts from.
#pragma once

#include "solver/io/snapshot_file.hpp"
#include "solver/step/plan.hpp"

namespace millrace {

/// For a new run, which may start from a file.
Plan plan_start(const Case& setup, const Laying& laying = {});

/// The checkpoint's numbers keep their meaning.
Plan plan_resume(const Case& setup, const Checkpoint& checkpoint, const Laying& laying);

}  // namespace millrace
