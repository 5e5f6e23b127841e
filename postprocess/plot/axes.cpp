#include "postprocess/plot/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/case/text.hpp"

namespace millrace {
namespace {

constexpr double tick_length = 3;
constexpr double gap = 3;
constexpr double number_size = 8;
constexpr double label_size = 9;
constexpr double points_between_rows = 36;

std::string power_of_ten(int exponent) {
  constexpr auto digits = std::to_array({"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"});
  std::string text = exponent < 0 ? "10⁻" : "10";
  for (const char digit : std::to_string(std::abs(exponent))) text += digits.at(digit - '0');
  return text;
}

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); }

std::vector<Mark> even_ticks(Interval range, double count) {
  const double rough = (range.high - range.low) / std::max(count, 2.0);
  const double decade = std::pow(10.0, exponent_of(rough));
  const double step = decade * std::ranges::min({1.0, 2.0, 5.0, 10.0}, {}, [&](double round) {
                        return std::abs(std::log(round * decade / rough));
                      });
  int exponent = exponent_of(std::max(std::abs(range.low), std::abs(range.high)));
  if (exponent >= -3 && exponent < 5) exponent = 0;
  const int decimals = std::max(0, exponent - exponent_of(step));
  std::vector<Mark> ticks;
  for (auto k = std::llround(std::ceil(range.low / step - 1e-6)); static_cast<double>(k) <= range.high / step + 1e-6;
       ++k) {
    const double value = static_cast<double>(k) * step;
    const std::string number = replaced(fmt::format("{:.{}f}", value / std::pow(10.0, exponent), decimals), "-", "−");
    ticks.push_back({value, exponent == 0 ? number : fmt::format("{}×{}", number, power_of_ten(exponent))});
    if (k == 0) ticks.back() = {0, "0"};
  }
  return ticks;
}

std::vector<Mark> logarithmic_ticks(Interval range, double count) {
  const double decades = std::log10(range.high) - std::log10(range.low);
  const int every = static_cast<int>(std::ceil(decades / (1.5 * count)));
  std::vector<Mark> ticks;
  for (int exponent = exponent_of(range.low); exponent <= exponent_of(range.high); ++exponent) {
    for (int digit = 1; digit < (every == 1 ? 10 : 2); ++digit) {
      Mark tick{digit * std::pow(10.0, exponent), digit == 1 && exponent % every == 0 ? power_of_ten(exponent) : ""};
      if (decades < 2.5 && (digit <= 2 || digit == 5)) tick.label = fmt::format("{:g}", tick.value);
      if (tick.value >= range.low && tick.value <= range.high) ticks.push_back(tick);
    }
  }
  return ticks;
}

double widest_label(Canvas& canvas, const std::vector<Mark>& ticks) {
  double widest = 0;
  for (const Mark& tick : ticks) widest = std::max(widest, canvas.text_width(tick.label, number_size));
  return widest;
}

double vertical_reach(Canvas& canvas, const Scale& scale, double height) {
  return tick_length + 3 * gap + widest_label(canvas, scale.ticks(height / points_between_rows)) + label_size;
}

}  // namespace

double Scale::fraction(double value) const {
  if (is_logarithmic) return (std::log(value) - std::log(range.low)) / (std::log(range.high) - std::log(range.low));
  return (value - range.low) / (range.high - range.low);
}

std::vector<Mark> Scale::ticks(double count) const {
  return is_logarithmic && range.high > 5 * range.low ? logarithmic_ticks(range, count) : even_ticks(range, count);
}

Interval with_extent(Interval range) {
  constexpr double limit = 1e300;
  if (!(range.low <= range.high)) return {0, 1};
  range = {std::clamp(range.low, -limit, limit), std::clamp(range.high, -limit, limit)};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (size < 1 / limit) return {0, 1};
  return range.high - range.low > 1e-10 * size ? range : Interval{range.low - size / 20, range.high + size / 20};
}

double draw_vertical_scale(Canvas& canvas, const Scale& scale, const Rectangle& box, bool on_right) {
  const double edge = on_right ? box.right() : box.left;
  const double outward = on_right ? 1 : -1;
  for (const Mark& tick : scale.ticks(box.height / points_between_rows)) {
    const double y = box.bottom() - scale.fraction(tick.value) * box.height;
    canvas.stroke({{edge, y}, {edge + outward * tick_length * (tick.label.empty() ? 0.5 : 1), y}}, {});
    canvas.write(tick.label, {edge + outward * (tick_length + gap), y}, {number_size, {on_right ? 0.0 : 1.0, 0.5}});
  }
  const double reach = vertical_reach(canvas, scale, box.height);
  canvas.write(scale.label, {edge + outward * (reach - label_size / 2), box.top + box.height / 2},
               {label_size, {0.5, 0.5}, false});
  return reach;
}

Axes::Axes(Canvas& canvas, Scale x, Scale y, double width, double height)
    : canvas_(canvas), x_(std::move(x)), y_(std::move(y)) {
  constexpr double title_height = 24;
  box_ = {2 * gap + vertical_reach(canvas, y_, height), title_height, width, height};
}

void Axes::finish(const Page& page, double right) const {
  constexpr double title_size = 10;
  constexpr double points_between_columns = 56;
  const double count = box_.width / points_between_columns;
  const std::vector<Mark> ticks = x_.ticks(std::min(count, box_.width / (2 * widest_label(canvas_, x_.ticks(count)))));
  for (const Mark& tick : ticks) {
    const double x = box_.left + x_.fraction(tick.value) * box_.width;
    canvas_.stroke({{x, box_.bottom()}, {x, box_.bottom() + tick_length * (tick.label.empty() ? 0.5 : 1)}}, {});
    canvas_.write(tick.label, {x, box_.bottom() + tick_length + gap}, {number_size, {0.5, 0}});
    right = std::max(right, x + canvas_.text_width(tick.label, number_size) / 2);
  }
  const double below = box_.bottom() + tick_length + 2 * gap + number_size;
  canvas_.write(x_.label, {box_.left + box_.width / 2, below}, {label_size, {0.5, 0}});
  draw_vertical_scale(canvas_, y_, box_, false);
  canvas_.stroke(box_.outline(), {});

  const double natural_width = canvas_.text_width(page.title, title_size);
  const double width = std::min(natural_width, right - gap);
  canvas_.write(page.title,
                {std::clamp(box_.left + box_.width / 2, gap + width / 2, std::max(gap + width / 2, right - width / 2)),
                 box_.top / 2},
                {natural_width > 0 ? title_size * width / natural_width : title_size});
  canvas_.save(page.path, right + 2 * gap, below + label_size + gap, page.pixels);
}

}  // namespace millrace
