#include "solver/linear/krylov/coarsening.hpp"

#include <Eigen/Eigenvalues>
#include <functional>
#include <utility>

#include "solver/grid/grid.hpp"
#include "solver/grid/groups.hpp"

namespace millrace {
namespace {

constexpr int outside = -1;

/// An open area between two nodes, or between one and a pressure face.
struct LevelLink {
  int from;
  int to;
  int axis;
  double area;
};

/// The finest level is too large to list, so a level is two generators.
struct Graph {
  std::size_t names;  ///< nodes are named by numbers below this
  std::function<void(const std::function<void(int node, Int3 block)>&)> for_each_node;
  std::function<void(const std::function<void(const LevelLink&)>&)> for_each_link;
};

/// The widths of a level's blocks, and the block that holds each of the finer level's.
struct Blocks {
  std::array<std::vector<double>, 3> widths;
  std::array<std::vector<int>, 3> holders;

  double count() const { return static_cast<double>(widths[0].size() * widths[1].size() * widths[2].size()); }
  Int3 holder(Int3 block) const { return {holders[0][block[0]], holders[1][block[1]], holders[2][block[2]]}; }

  /// Merges pairs that stay within `limit`, and doubles it, until there are clearly fewer blocks.
  void merge(double& limit) {
    constexpr double least_gain = 0.6;
    for (int d = 0; d < 3; ++d) {
      holders[d].resize(widths[d].size());
      std::iota(holders[d].begin(), holders[d].end(), 0);
    }
    for (const double before = count(); count() > std::max(1.0, least_gain * before); limit *= 2) {
      for (int d = 0; d < 3; ++d) merge_pairs(d, limit);
    }
  }

  void merge_pairs(int d, double limit) {
    std::vector<double> merged;
    std::vector<int> numbers;
    bool is_single = false;
    for (const double width : widths[d]) {
      is_single = !is_single || merged.back() + width > limit;
      if (is_single) merged.push_back(0);
      merged.back() += width;
      numbers.push_back(static_cast<int>(merged.size()) - 1);
    }
    for (int& holder : holders[d]) holder = numbers[holder];
    widths[d] = std::move(merged);
  }
};

Graph finest_graph(const Obstacles& obstacles) {
  const Layout& layout = obstacles.layout;
  const auto nodes = [&](const auto& visit) {
    for_each_index(layout.cells, [&](Int3 at) {
      if (obstacles(at).is_active()) visit(static_cast<int>(layout(at)), at);
    });
  };
  const auto links = [&, nodes](const auto& visit) {
    const auto dimensions = static_cast<int>(obstacles.operators.size());
    nodes([&](int node, Int3 at) {
      double volume = 1;
      for (int d = 0; d < dimensions; ++d) volume *= obstacles.operators[d].axis.width(at[d]);
      for (int d = 0; d < dimensions; ++d) {
        const AxisOperator& op = obstacles.operators[d];
        const double area = volume / op.axis.width(at[d]);
        const bool is_last = at[d] == op.size() - 1;
        if (at[d] == 0 && op.fixed_low && obstacles(at).low(d)) visit({node, outside, d, area});
        if (!obstacles(at).high(d) || (is_last && !op.periodic && !op.fixed_high)) continue;
        const auto next = static_cast<int>(layout(at + along(d, is_last ? -at[d] : 1)));
        visit({node, is_last && op.fixed_high ? outside : next, d, area});
      }
    });
  };
  return {static_cast<std::size_t>(layout.size), nodes, links};
}

/// Sorts items by a key below `count`, keeping their order, and returns where each key's items start.
template <class ForEach, class Place>
std::vector<int> bucket(int count, const ForEach& for_each_item, const Place& place) {
  std::vector<int> first(count + 1);
  for_each_item([&](int key, const auto&...) { ++first[key + 1]; });
  std::partial_sum(first.begin(), first.end(), first.begin());
  std::vector<int> next = first;
  for_each_item([&](int key, const auto&... item) { place(next[key]++, first.back(), item...); });
  return first;
}

class Aggregation {
 public:
  Aggregation(const Graph& fine, const Blocks& blocks) {
    find_nodes(fine, blocks);
    find_links(fine);
    level.first_child = bucket(
        size(),
        [&](const auto& visit) {
          fine.for_each_node([&](int node, Int3) {
            if (level.parents[node] < size()) visit(level.parents[node], node);
          });
        },
        [&](int place, int total, int node) {
          level.children.resize(total);
          level.children[place] = node;
        });
    find_conductances(blocks);
  }

  Graph graph() const {
    return {places_.size(),
            [places = places_](const auto& visit) {
              for (int node = 0; node < std::ssize(places); ++node) visit(node, places[node]);
            },
            [links = links_](const auto& visit) { std::ranges::for_each(links, visit); }};
  }

  CoarseLevel level;

 private:
  int size() const { return static_cast<int>(places_.size()); }

  /// A part that is a whole region has nothing left to exchange, and gets no node.
  void find_nodes(const Graph& fine, const Blocks& blocks) {
    std::vector<Int3> holders(fine.names);
    fine.for_each_node([&](int node, Int3 block) { holders[node] = blocks.holder(block); });
    const auto is_inner = [&](const LevelLink& link) {
      return link.to != outside && holders[link.from] == holders[link.to];
    };
    Groups parts(fine.names);
    fine.for_each_link([&](const LevelLink& link) {
      if (is_inner(link)) parts.join(link.from, link.to);
    });
    std::vector<bool> is_linked(fine.names);
    fine.for_each_link([&](const LevelLink& link) {
      if (!is_inner(link))
        is_linked[parts.find(link.from)] = is_linked[parts.find(link.to == outside ? link.from : link.to)] = true;
    });
    level.parents.assign(fine.names, static_cast<int>(std::count(is_linked.begin(), is_linked.end(), true)));
    fine.for_each_node([&](int node, Int3) {
      const int part = parts.find(node);
      level.parents[node] = part == node && is_linked[node] ? size() : level.parents[part];
      if (part == node && is_linked[node]) places_.push_back(holders[node]);
    });
  }

  void find_links(const Graph& fine) {
    std::vector<int> latest(size(), -1);  // chains the links of each node
    std::vector<int> earlier;
    fine.for_each_link([&](const LevelLink& link) {
      const int from = level.parents[link.from];
      const int to = link.to == outside ? outside : level.parents[link.to];
      if (from == to) return;
      int found = latest[from];
      while (found >= 0 && (links_[found].to != to || links_[found].axis != link.axis)) found = earlier[found];
      if (found >= 0) {
        links_[found].area += link.area;
        return;
      }
      earlier.push_back(std::exchange(latest[from], static_cast<int>(links_.size())));
      links_.push_back({from, to, link.axis, link.area});
    });
  }

  /// Area over the distance between the blocks' centres. On a uniform grid that is half of the Galerkin operator.
  void find_conductances(const Blocks& blocks) {
    const auto conductance = [&](const LevelLink& link) {
      const auto width = [&](int node) {
        return node == outside ? 0 : blocks.widths[link.axis][places_[node][link.axis]];
      };
      return 2 * link.area / (width(link.from) + width(link.to));
    };
    level.leaks.resize(size());
    level.diagonals.resize(size());
    for (const LevelLink& link : links_) {
      level.diagonals[link.from] -= conductance(link);
      if (link.to == outside) level.leaks[link.from] += conductance(link);
      if (link.to != outside) level.diagonals[link.to] -= conductance(link);
    }
    level.first_link = bucket(
        size(),
        [&](const auto& visit) {
          for (const LevelLink& link : links_) {
            if (link.to == outside) continue;
            visit(link.from, link.to, conductance(link));
            visit(link.to, link.from, conductance(link));
          }
        },
        [&](int place, int total, int neighbour, double value) {
          level.neighbours.resize(total);
          level.conductances.resize(total);
          level.neighbours[place] = neighbour;
          level.conductances[place] = value;
        });
  }

  std::vector<Int3> places_;
  std::vector<LevelLink> links_;
};

}  // namespace

std::vector<CoarseLevel> coarsen(const Obstacles& obstacles) {
  constexpr int largest_dense_level = 128;
  Blocks blocks;
  blocks.widths[2] = {0};
  double limit = Bounds::far;
  for (std::size_t d = 0; d < obstacles.operators.size(); ++d) {
    const Axis& axis = obstacles.operators[d].axis;
    blocks.widths[d].resize(axis.cells());
    for (int i = 0; i < axis.cells(); ++i) blocks.widths[d][i] = axis.width(i);
    limit = std::min(limit, 3 * axis.smallest_width());
  }
  std::vector<CoarseLevel> levels;
  Graph graph = finest_graph(obstacles);
  do {
    blocks.merge(limit);
    Aggregation aggregation(graph, blocks);
    graph = aggregation.graph();
    levels.push_back(std::move(aggregation.level));
  } while (levels.back().size() > largest_dense_level && blocks.count() > 1);
  return levels;
}

std::vector<double> pseudo_inverse(const CoarseLevel& level) {
  constexpr double singular_below = 1e-11;
  const int n = level.size();
  if (n == 0) return {};
  Eigen::MatrixXd matrix = Eigen::Map<const Eigen::VectorXd>(level.diagonals.data(), n).asDiagonal();
  for (int node = 0; node < n; ++node) {
    for (int link = level.first_link[node]; link < level.first_link[node + 1]; ++link)
      matrix(node, level.neighbours[link]) += level.conductances[link];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  std::vector<double> inverse(static_cast<std::size_t>(n) * n);
  for (int k = 0; k < n && solver.eigenvalues()[k] < singular_below * solver.eigenvalues()[0]; ++k) {
    const auto mode = solver.eigenvectors().col(k);
    for (int i = 0; i < n * n; ++i) inverse[i] += mode[i / n] * mode[i % n] / solver.eigenvalues()[k];
  }
  return inverse;
}

}  // namespace millrace
