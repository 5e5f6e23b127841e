#pragma once

#include <numeric>
#include <vector>

namespace millrace {

/// Disjoint sets of the numbers below a count. Each is named by its least member.
class Groups {
 public:
  explicit Groups(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int find(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(int a, int b) {
    a = find(a);
    b = find(b);
    parents_[a < b ? b : a] = a < b ? a : b;
  }

 private:
  std::vector<int> parents_;
};

}  // namespace millrace
