// The stack machine that evaluates a case's expressions, on the host and on the device.
#pragma once

#include "kernels/portable.hpp"

namespace millrace {

// clang-format off
enum class Op : std::uint8_t {
  // no operand
  constant, variable,
  // one operand
  negate, logical_not, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, exp, log, log2, log10, sqrt, abs, sign,
  floor, ceil, round, erf, erfc,
  lookup, knot,  // a table: `variable` knots follow its lookup, and hold x and y in turn
  // two operands
  add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal, not_equal, logical_and,
  logical_or, atan2, min, max, mod, hypot,
  // three operands
  choose
};
// clang-format on

MILLRACE_HD constexpr int operand_count(Op op) {
  if (op < Op::negate) return 0;
  if (op < Op::add) return 1;
  return op < Op::choose ? 2 : 3;
}

constexpr int time_variable = 3;  // after x, y and z
constexpr int bytecode_stack_depth = 32;
constexpr int bytecode_stack_size = bytecode_stack_depth + 4;  // the reader builds a little on what a case gives

/// A value of the flow, or its derivative, as one of the variables after t.
struct FlowValue {
  // After the velocity's components.
  static constexpr int pressure = 3;
  static constexpr int speed = 4;
  static constexpr int vorticity = 5;
  static constexpr int eddy_viscosity = 6;
  static constexpr int first_scalar = 7;

  int quantity;
  int along = -1;  ///< the axis of a derivative

  MILLRACE_HD static FlowValue of(int variable) { return {variable / 4 - 1, variable % 4 - 1}; }
  MILLRACE_HD int variable() const { return 4 * (quantity + 1) + along + 1; }
};

struct Instruction {
  Op op;
  int variable = 0;
  double value = 0;

  bool operator==(const Instruction&) const = default;
};

MILLRACE_CALLED double apply(Op op, double a) {
  switch (op) {
    case Op::negate: return -a;
    case Op::logical_not: return static_cast<double>(a == 0);
    case Op::sin: return std::sin(a);
    case Op::cos: return std::cos(a);
    case Op::tan: return std::tan(a);
    case Op::asin: return std::asin(a);
    case Op::acos: return std::acos(a);
    case Op::atan: return std::atan(a);
    case Op::sinh: return std::sinh(a);
    case Op::cosh: return std::cosh(a);
    case Op::tanh: return std::tanh(a);
    case Op::exp: return std::exp(a);
    case Op::log: return std::log(a);
    case Op::log2: return std::log2(a);
    case Op::log10: return std::log10(a);
    case Op::sqrt: return std::sqrt(a);
    case Op::abs: return std::fabs(a);
    case Op::sign: return static_cast<double>(a > 0) - static_cast<double>(a < 0);
    case Op::floor: return std::floor(a);
    case Op::ceil: return std::ceil(a);
    case Op::round: return std::round(a);
    case Op::erf: return std::erf(a);
    default: return std::erfc(a);
  }
}

MILLRACE_CALLED double apply_function(Op op, double a, double b) {
  switch (op) {
    case Op::power: return std::pow(a, b);
    case Op::less: return static_cast<double>(a < b);
    case Op::less_equal: return static_cast<double>(a <= b);
    case Op::greater: return static_cast<double>(a > b);
    case Op::greater_equal: return static_cast<double>(a >= b);
    case Op::equal: return static_cast<double>(a == b);
    case Op::not_equal: return static_cast<double>(a != b);
    case Op::logical_and: return static_cast<double>(a != 0 && b != 0);
    case Op::logical_or: return static_cast<double>(a != 0 || b != 0);
    case Op::atan2: return std::atan2(a, b);
    case Op::min: return std::isnan(b) ? b : smaller(a, b);
    case Op::max: return std::isnan(b) ? b : larger(a, b);
    case Op::mod: return a - b * std::floor(a / b);
    default: return std::hypot(a, b);
  }
}

MILLRACE_HD double apply(Op op, double a, double b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    default: return op == Op::power && b == 2 ? a * a : apply_function(op, a, b);
  }
}

/// The index of the first of the two knots around x, or nearest to it.
MILLRACE_HD int knot_before(const Instruction* knots, int count, double x) {
  int low = 0;
  int high = count - 2;
  while (high - low > 2) {
    const int middle = (low + high) / 4 * 2;
    (x < knots[middle].value ? high : low) = middle;
  }
  return low;
}

/// Along straight lines between the knots, and level beyond them.
MILLRACE_HD double look_up(const Instruction* knots, int count, double x) {
  const int low = knot_before(knots, count, x);
  const int high = low + 2;
  const double share = (x - knots[low].value) / (knots[high].value - knots[low].value);
  if (share >= 1) return knots[high + 1].value;
  return knots[low + 1].value + larger(share, 0.0) * (knots[high + 1].value - knots[low + 1].value);
}

MILLRACE_HD bool is_true(double condition) { return condition != 0; }

/// A compiled expression. With no instructions it is zero.
struct Bytecode {
  const Instruction* code = nullptr;
  int length = 0;

  MILLRACE_HD bool may_vary() const { return length > 1 || (length == 1 && code[0].op != Op::constant); }

  /// Values of the flow count as zeros.
  MILLRACE_HD double operator()(const std::array<double, 3>& point, double time) const {
    return length == 0 ? 0 : value_at(*this, point[0], point[1], point[2], time);
  }

  template <class Number = double, class Variables>
  MILLRACE_HD Number evaluate(const Variables& value_of) const {
    std::array<Number, bytecode_stack_size> stack;
    int waiting = 0;
    Number top{};
    for (int i = 0; i < length; ++i) {
      const Instruction step = code[i];
      const int operands = operand_count(step.op);
      if (operands == 0) {
        stack[waiting++] = top;
        top = Number{step.value};
        if (step.op == Op::variable) top = value_of(step.variable);
      } else if (step.op == Op::lookup) {
        top = look_up(code + i + 1, step.variable, top);
        i += step.variable;
      } else if (operands == 1) {
        top = apply(step.op, top);
      } else if (operands == 2) {
        top = apply(step.op, stack[--waiting], top);
      } else {
        waiting -= 2;
        top = is_true(stack[waiting]) ? stack[waiting + 1] : top;
      }
    }
    return top;
  }

 private:
  MILLRACE_CALLED static double value_at(Bytecode expression, double x, double y, double z, double time) {
    return expression.evaluate([&](int variable) {
      if (variable < time_variable) return variable == 0 ? x : (variable == 1 ? y : z);
      return variable == time_variable ? time : 0;
    });
  }
};

}  // namespace millrace
