#pragma once

#include "solver/runtime/program.hpp"

namespace millrace {

/// Two arrays of one length.
struct KeyedValues {
  unsigned* keys;
  int* values;
};

/// On a GPU: records a sort by the keys' lowest `bits`.
void sort_by_key(Program& program, const KeyedValues& from, const KeyedValues& to, int count, int bits);

}  // namespace millrace
