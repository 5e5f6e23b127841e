// Advances a case to t = 5, and prints its largest speed on the way.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <millrace/millrace.hpp>

int main(int argc, char** argv) try {
  millrace::Solver solver(argc > 1 ? argv[1] : "case.yaml", {"time.end=5"});
  for (bool goes_on = true; goes_on;) {
    goes_on = solver.advance_to(solver.time() + 1);
    const std::vector<double> speed = solver.field("speed");
    std::printf("t = %g: the largest speed is %.9f\n", solver.time(), *std::max_element(speed.begin(), speed.end()));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
