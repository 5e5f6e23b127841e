// An expression that is accepted must stay within the bytecode's stack.
#include "solver/case/expression.hpp"

#include "tests/fuzz/fuzz.hpp"

void millrace::fuzz(std::string_view bytes) {
  const Expression expression = parse_expression(bytes, {{"Re", 100}, {"nu", 0.01}}, "xyzt");
  int height = 0;
  for (const Instruction& step : expression.code()) {
    height += 1 - operand_count(step.op);
    require(height > 0 && height <= bytecode_stack_depth);
  }
  const volatile double value = expression({0.3, -2, 1e300}, 5);
  require(height == 1 && (!expression.is_zero() || value == 0));
}
