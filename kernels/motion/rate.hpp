// An expression of time, with its exact derivative.
#pragma once

#include <numbers>

#include "kernels/bytecode.hpp"

namespace millrace {

/// At a kink, the rate is the one that follows it.
struct ValueAndRate {
  double value;
  double rate;
};

/// Of a function that has the value f at a.
MILLRACE_HD double derivative(Op op, double a, double f) {
  using namespace std::numbers;
  switch (op) {
    case Op::negate: return -1;
    case Op::sin: return std::cos(a);
    case Op::cos: return -std::sin(a);
    case Op::tan: return 1 + f * f;
    case Op::asin: return 1 / std::sqrt(1 - a * a);
    case Op::acos: return -1 / std::sqrt(1 - a * a);
    case Op::atan: return 1 / (1 + a * a);
    case Op::sinh: return std::cosh(a);
    case Op::cosh: return std::sinh(a);
    case Op::tanh: return 1 - f * f;
    case Op::exp: return f;
    case Op::log: return 1 / a;
    case Op::log2: return log2e / a;
    case Op::log10: return log10e / a;
    case Op::sqrt: return 0.5 / f;
    case Op::abs: return a < 0 ? -1 : 1;
    case Op::erf: return 2 * inv_sqrtpi * std::exp(-a * a);
    case Op::erfc: return -2 * inv_sqrtpi * std::exp(-a * a);
    default: return 0;
  }
}

MILLRACE_HD ValueAndRate apply(Op op, ValueAndRate a) {
  const double f = apply(op, a.value);
  return {f, a.rate == 0 ? 0 : a.rate * derivative(op, a.value != 0 || op != Op::abs ? a.value : a.rate, f)};
}

MILLRACE_HD ValueAndRate apply(Op op, ValueAndRate a, ValueAndRate b) {
  const double f = apply(op, a.value, b.value);
  const bool is_less = a.value < b.value || (a.value == b.value && a.rate < b.rate);
  switch (op) {
    case Op::add: return {f, a.rate + b.rate};
    case Op::subtract: return {f, a.rate - b.rate};
    case Op::multiply: return {f, a.rate * b.value + a.value * b.rate};
    case Op::divide: return {f, (a.rate - f * b.rate) / b.value};
    case Op::power:
      return {f, (a.rate == 0 ? 0 : a.rate * b.value * std::pow(a.value, b.value - 1)) +
                     (b.rate == 0 ? 0 : b.rate * f * std::log(a.value))};
    case Op::atan2: return {f, (a.rate * b.value - a.value * b.rate) / (a.value * a.value + b.value * b.value)};
    case Op::min: return {f, is_less ? a.rate : b.rate};
    case Op::max: return {f, is_less ? b.rate : a.rate};
    case Op::mod: return {f, a.rate - b.rate * std::floor(a.value / b.value)};
    case Op::hypot: return {f, f > 0 ? (a.value * a.rate + b.value * b.rate) / f : std::hypot(a.rate, b.rate)};
    default: return {f, 0};
  }
}

MILLRACE_HD ValueAndRate look_up(const Instruction* knots, int count, ValueAndRate x) {
  const Instruction* low = knots + knot_before(knots, count, x.value);
  const bool is_within = x.value >= low[0].value && x.value < low[2].value;
  return {look_up(knots, count, x.value),
          is_within ? x.rate * (low[3].value - low[1].value) / (low[2].value - low[0].value) : 0};
}

MILLRACE_HD bool is_true(ValueAndRate condition) { return condition.value != 0; }

MILLRACE_CALLED ValueAndRate with_rate(Bytecode code, double time) {
  return code.evaluate<ValueAndRate>([&](int /*variable*/) { return ValueAndRate{time, 1}; });
}

}  // namespace millrace
