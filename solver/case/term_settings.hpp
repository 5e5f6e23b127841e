// Settings that belong to one term. They are kept by their keys, so that a new one changes no shared struct, and
// conflicts on a resume without being listed anywhere.
#pragma once

#include <any>
#include <map>
#include <set>
#include <string>

namespace millrace {

class TermSettings {
 public:
  /// `value` is anything with an ==, such as a struct with a defaulted one. A value that equals the default is as none.
  template <class Value>
  void set(const std::string& key, const Value& value) {
    const auto equals = [](const std::any& a, const std::any& b) {
      return std::any_cast<const Value&>(a) == std::any_cast<const Value&>(b);
    };
    if (value != Value{}) entries_[key] = {value, equals};
  }

  bool has(const std::string& key) const { return entries_.contains(key); }

  /// In the case's own order of axes. The default, if the case does not give it.
  template <class Value>
  Value get(const std::string& key) const {
    return has(key) ? std::any_cast<const Value&>(entries_.at(key).value) : Value{};
  }

  std::set<std::string> keys_that_differ(const TermSettings& other) const {
    std::set<std::string> keys;
    for (const auto& [key, entry] : entries_) {
      if (!other.has(key) || !entry.equals(entry.value, other.entries_.at(key).value)) keys.insert(key);
    }
    for (const auto& entry : other.entries_) {
      if (!has(entry.first)) keys.insert(entry.first);
    }
    return keys;
  }

  bool operator==(const TermSettings& other) const { return keys_that_differ(other).empty(); }

 private:
  struct Entry {
    std::any value;
    bool (*equals)(const std::any&, const std::any&);
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace millrace
