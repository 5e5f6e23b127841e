// The files that a case reads, which no output may replace.
#pragma once

#include "solver/case/case.hpp"
#include "solver/io/files.hpp"

namespace millrace {

struct Input {
  std::string key;
  fs::path file;
};

/// Those that shape the flow: the start, and the meshes.
std::vector<Input> flow_inputs(const Case& setup);
/// Those, and the references of the checks.
std::vector<Input> all_inputs(const Case& setup);

/// Whether both exist, and are one file by whatever names or links.
bool is_same_file(const fs::path& a, const fs::path& b);

/// Throws InputError if the file is one of the inputs. `writer` names what would replace it.
void require_no_input(const fs::path& file, const std::vector<Input>& inputs, const std::string& writer);

}  // namespace millrace
