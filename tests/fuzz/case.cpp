// A case that is accepted must read back from the case as run, as the same problem.
#include "solver/case/case.hpp"

#include "solver/case/text.hpp"
#include "tests/fuzz/fuzz.hpp"

void millrace::fuzz(std::string_view bytes) {
  const Case first = parse_case(decode_text(bytes, "fuzz.yaml"), "fuzz.yaml");
  try {
    require(conflicting_keys(first, parse_case(first.yaml, "case.yaml")).empty());
  } catch (const InputError&) {
    require(false);
  }
}
