// MILLRACE_TEST_DEVICE=gpu runs the tests on the GPU, or exits with 77 (skipped) if there is none.
#if MILLRACE_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <cstdio>

#include "solver/error.hpp"
#include "tests/support/cases.hpp"

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    if (millrace::test::on_gpu()) millrace::open_gpu(0);
  } catch (const millrace::MachineError& error) {
    std::printf("skipped: %s\n", error.what());
    return skipped;
  }
  return Catch::Session().run(argc, argv);
}
