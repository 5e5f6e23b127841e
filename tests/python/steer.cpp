// Reverses a cavity's lid through the installed header, and prints the fastest flow along x before and after.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <millrace/millrace.hpp>

int main() {
  millrace::Solver solver("case.yaml", {"inputs.U={value: 1, range: [-1, 1]}", "boundaries.y_max.velocity=[U, 0]"});
  for (const double lid : {1.0, -1.0}) {
    solver.set_input("U", lid);
    solver.advance_to(solver.time() + 3);
    const std::vector<double> u = solver.field("u");
    const auto fastest =
        std::max_element(u.begin(), u.end(), [](double a, double b) { return std::abs(a) < std::abs(b); });
    std::printf("%g %g\n", solver.input("U"), *fastest);
  }
}
