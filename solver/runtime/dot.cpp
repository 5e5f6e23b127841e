#include <fmt/format.h>

#include "solver/runtime/program.hpp"

namespace millrace {
namespace {

class Drawing {
 public:
  explicit Drawing(bool pdl) : pdl_(pdl) {}

  std::string draw(const Program& program) {
    text_ = "digraph step {\n  node [shape=box, fontname=\"Helvetica\"];\n  edge [fontname=\"Helvetica\"];\n";
    draw_sequence(program.operations(), {});
    return text_ + "}\n";
  }

 private:
  /// An edge that waits for the next node.
  struct Exit {
    int node;
    std::string label;
  };
  using Exits = std::vector<Exit>;

  void connect(const Exits& from, int to, const std::string& style = "") {
    for (const Exit& exit : from) {
      text_ += fmt::format("  n{} -> n{} [label=\"{}\"{}];\n", exit.node, to, exit.label, style);
    }
  }

  Exits draw_sequence(const std::vector<Operation>& sequence, Exits exits) {
    Exits sides;
    for (std::size_t i = 0; i < sequence.size(); ++i) {
      const Operation& operation = sequence[i];
      if (operation.kind == Operation::Kind::fork) {
        for (const Exit& exit : draw_sequence(operation.body, exits)) sides.push_back(exit);
        continue;
      }
      if (operation.kind == Operation::Kind::join) {
        exits.insert(exits.end(), sides.begin(), sides.end());
        sides.clear();
        continue;
      }
      const int node = nodes_++;
      if (operation.is_conditional()) {
        exits = draw_conditional(operation, node, exits);
        continue;
      }
      text_ += fmt::format("  n{} [label=\"{}{}{}\"{}];\n", node, operation.stage, operation.stage.empty() ? "" : ": ",
                           operation.name, operation.kind == Operation::Kind::library ? ", style=rounded" : "");
      const bool overlap = pdl_ && may_overlap(sequence, i);
      if (overlap) exits.front().label = "PDL";
      connect(exits, node, overlap ? ", style=dashed, color=blue" : "");
      exits = {{node, ""}};
    }
    return exits;
  }

  Exits draw_conditional(const Operation& operation, int node, const Exits& entries) {
    const bool loop = operation.kind == Operation::Kind::loop;
    text_ += fmt::format("  n{} [label=\"{} {}\", shape=diamond];\n", node, loop ? "WHILE" : "IF", operation.name);
    connect(entries, node);
    Exits exits = draw_sequence(operation.body, {{node, "yes"}});
    if (loop) {
      connect(exits, node, ", constraint=false");
      exits.clear();
    }
    exits.push_back({node, "no"});
    return exits;
  }

  bool pdl_;
  int nodes_ = 0;
  std::string text_;
};

}  // namespace

std::string to_dot(const Program& program, bool pdl) { return Drawing(pdl).draw(program); }

}  // namespace millrace
