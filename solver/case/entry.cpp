#include "solver/case/entry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "solver/case/pattern.hpp"
#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"

namespace millrace {

bool Reading::attempt(const std::function<void()>& read) {
  if (problems.size() >= most_problems) return false;
  try {
    read();
    return true;
  } catch (const InputError& error) {
    if (std::ranges::count(problems, error.what()) == 0) problems.emplace_back(error.what());
    return false;
  }
}

void Entry::fail(const std::string& cause) const {
  throw InputError(fmt::format("{}: {}{}{}", tree_->origin, path_, path_.empty() ? "" : ": ", cause));
}

void Entry::read_each(std::size_t count, const std::function<void(int)>& read) const {
  std::optional<std::string> latest;
  for (int i = 0; i < static_cast<int>(count) && (!latest || reading_->problems.size() < most_problems); ++i) {
    try {
      read(i);
    } catch (const InputError& error) {
      if (latest) reading_->problems.push_back(*latest);
      latest = error.what();
    }
  }
  if (latest) throw InputError(*latest);
}

Entry Entry::child(Tree& tree, const std::string& name) const {
  Entry entry(*reading_, tree);
  entry.path_ = path_.empty() ? name : path_ + "." + name;
  return entry;
}

void Entry::require(Tree::Kind kind, const std::string& expected) const {
  if (tree_->kind == kind) return;
  const std::array<std::string, 4> found{"nothing", "'" + tree_->text + "'", "a list", "a map"};
  fail(fmt::format("expected {}, found {}", expected, found.at(static_cast<std::size_t>(tree_->kind))));
}

void Entry::claim_key() const {
  const auto [first, is_new] = reading_->names.emplace(key(), path_);
  if (!is_new && first->second != path_) fail(fmt::format("{} has this name already", first->second));
}

Tree* Entry::find(const std::string& name) const {
  if (Tree* exact = tree_->find(name); exact != nullptr || tree_->kind != Tree::Kind::map) return exact;
  for (Tree& member : tree_->children) {
    if (member.key.size() != name.size() || lower_case(member.key) != name) continue;
    if (reading_->names.contains(member.key) && reading_->names.at(member.key).find("parameters.") != 0) continue;
    member.key = name;
    return &member;
  }
  return nullptr;
}

void Entry::allow(const std::vector<std::string>& keys) const {
  require(Tree::Kind::map, fmt::format("a map with the keys {}", fmt::join(keys, ", ")));
  for (const std::string& key : keys) find(key);
  for (const Entry& member : members()) {
    if (std::ranges::count(keys, member.key()) > 0) continue;
    if (reading_->problems.size() >= most_problems) return;
    if (const Tree* first = tree_->find(lower_case(member.key())); first != nullptr && first != member.tree_) {
      attempt(
          [&] { member.fail(fmt::format("'{}' is given twice; it also appears at {}", first->key, first->origin)); });
      continue;
    }
    // Inside {...}, YAML reads the "01" of "0,01" or the "1)" of "min(t,1)" as a key with no value.
    const bool split = member.tree_->kind == Tree::Kind::null && !close_name(member.key(), keys);
    attempt([&] {
      member.fail(fmt::format("unknown key; {}{}",
                              split ? "if a comma split a value here, use a decimal point or quotes; " : "",
                              suggest(member.key(), keys)));
    });
  }
}

Entry Entry::operator[](const std::string& name) const {
  require(Tree::Kind::map, "a map");
  Tree* found = find(name);
  if (found == nullptr) fail(fmt::format("the key '{}' is missing", name));
  return child(*found, name);
}

Entry Entry::get(const std::string& name, const std::string& default_yaml) const {
  require(Tree::Kind::map, "a map");
  if (!has(name)) {
    Tree& added = tree_->children.emplace_back(parse_yaml(default_yaml, "default", reading_->problems));
    added.key = name;
    added.origin = tree_->origin;
  }
  return (*this)[name];
}

void Entry::if_given(const std::string& name, const std::function<void(const Entry&)>& read) const {
  if (has(name)) attempt([&] { read((*this)[name]); });
}

std::string Entry::one_of(const std::vector<std::string>& keys) const {
  std::vector<std::string> given;
  std::ranges::copy_if(keys, std::back_inserter(given), [&](const std::string& name) { return has(name); });
  if (given.empty()) fail(fmt::format("needs one of the keys {}", fmt::join(keys, ", ")));
  if (given.size() > 1) (*this)[given[1]].fail(fmt::format("cannot be given together with '{}'", given[0]));
  return given[0];
}

std::vector<Entry> Entry::members() const {
  require(Tree::Kind::map, "a map");
  std::vector<Entry> result;
  for (Tree& member : tree_->children) result.push_back(child(member, member.key));
  return result;
}

std::vector<Entry> Entry::items() const {
  require(Tree::Kind::list, "a list");
  std::vector<Entry> result;
  for (Tree& item : tree_->children) result.push_back(child(item, std::to_string(result.size())));
  return result;
}

std::vector<Entry> Entry::items(std::size_t count, const std::string& meaning) const {
  require(Tree::Kind::list, fmt::format("a list of {} ({})", count, meaning));
  std::vector<Entry> result = items();
  if (result.size() == count) return result;
  const bool split = std::ranges::any_of(tree_->children, [](const Tree& item) {
    return std::ranges::count(item.text, '(') != std::ranges::count(item.text, ')');
  });
  fail(fmt::format("expected {} entries ({}), found {}{}", count, meaning, result.size(),
                   split ? "; inside [...], put quotes around an expression that contains a comma" : ""));
}

const std::string& Entry::text() const {
  require(Tree::Kind::text, "a single value");
  return tree_->text;
}

void Entry::set_text(std::string text) const {
  tree_->kind = Tree::Kind::text;
  tree_->text = std::move(text);
  tree_->children.clear();
}

void Entry::replace(const std::string& yaml) const {
  Tree other = parse_yaml(yaml, tree_->origin, reading_->problems);
  other.key = tree_->key;
  other.origin = tree_->origin;
  *tree_ = std::move(other);
}

int Entry::choice(const std::vector<std::string>& choices) const {
  auto found = std::ranges::find(choices, text());
  if (found == choices.end()) found = std::ranges::find(choices, lower_case(text()));
  if (found == choices.end()) fail(fmt::format("unknown value '{}'; {}", text(), suggest(text(), choices)));
  return static_cast<int>(found - choices.begin());
}

Expression Entry::expression(std::string_view variables, const std::string& argument) const {
  require(Tree::Kind::text, "a number or an expression");
  Expression result;
  reading_->vocabulary.argument = argument;
  try {
    result = parse_expression(without_typography(tree_->text), reading_->parameters, variables, reading_->vocabulary);
  } catch (const InputError& error) {
    fail(error.what());
  }
  if (result.is_constant() && !std::isfinite(result())) fail(fmt::format("'{}' is not a finite number", tree_->text));
  return result;
}

Expression Entry::field(int dimensions) const { return expression(dimensions == 3 ? "xyzt" : "xyt"); }

Expression Entry::flow(int dimensions) const { return expression(dimensions == 3 ? "xyztu" : "xytu"); }

Expression Entry::function_of(const std::string& argument) const { return expression("", argument); }

double Entry::number() const { return expression("")(); }

double Entry::positive() const {
  const double value = number();
  if (value <= 0) fail(fmt::format("must be positive, but is {}", value));
  return value;
}

double Entry::non_negative() const {
  const double value = number();
  if (value < 0) fail(fmt::format("must not be negative, but is {}", value));
  return value;
}

std::int64_t Entry::whole(std::int64_t least, std::int64_t most) const {
  const double value = number();
  const double nearest = std::round(value);
  if (std::abs(value - nearest) > 1e-12 * std::abs(value))
    fail(fmt::format("must be a whole number, but is {}", value));
  if (nearest < static_cast<double>(least)) fail(fmt::format("must be at least {}, but is {}", least, nearest));
  if (nearest > static_cast<double>(most)) fail(fmt::format("must be at most {}, but is {}", most, nearest));
  return static_cast<std::int64_t>(nearest);
}

Interval Entry::interval() const {
  const std::vector<Entry> ends = items(2, "low and high");
  const Interval result{ends[0].number(), ends[1].number()};
  if (!std::isfinite(result.high - result.low)) fail("is too long");
  if (result.low >= result.high) fail(fmt::format("must increase, but is [{}, {}]", result.low, result.high));
  return result;
}

double Entry::duration() const {
  constexpr std::size_t longest = 200;
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  const std::string value = lower_case(text().substr(0, longest));
  const auto evaluate = [](const std::string& digits) { return digits.empty() ? 0 : parse_expression(digits, {})(); };
  double seconds = 0;
  if (const auto clock = match_groups(value, R"((?:(\d+)-)?(\d+):([0-5]?\d):([0-5]?\d))")) {
    const auto& parts = *clock;
    seconds = evaluate(parts[0]) * day + evaluate(parts[1]) * hour + evaluate(parts[2]) * minute + evaluate(parts[3]);
  } else if (const auto span = match_groups(value, R"(((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?) *(s|min|h|d))")) {
    const std::map<std::string, double> units{{"s", 1}, {"min", minute}, {"h", hour}, {"d", day}};
    seconds = evaluate(span->front()) * units.at(span->back());
  } else {
    fail(fmt::format("'{}' is not a duration: give a unit (s, min, h or d), or write [D-]HH:MM:SS", text()));
  }
  if (seconds <= 0) fail("must be longer than zero");
  return seconds;
}

}  // namespace millrace
