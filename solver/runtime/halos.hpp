// Fills the layers beyond a rank's own from its neighbours.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

struct Halos {
  int fields = 1;  ///< which lie `layout.size` apart
  int depth = 1;
  bool only_below = false;
};

/// Whole layers go, with their ghosts along the other axes. Records nothing on a single rank.
template <class T>
void exchange_halos(Program& program, const Geometry<T>& geometry, T* field, Halos halos = {}) {
  const Layout& layout = geometry.layout;
  if (!layout.is_divided()) return;
  const int axis = layout.divided_axis;
  const int rank = program.device().rank();
  const int ranks = program.device().rank_count();
  const int end = layout.first_layer + layout.layers;

  std::vector<Message> sent;
  std::vector<Message> received;
  const auto add = [&](std::vector<Message>& messages, int side, int layer) {
    if (!geometry.axes[axis].periodic && (rank + side < 0 || rank + side == ranks)) return;
    const Offset start = layout(Int3{-1, axis == 2 ? -1 : 0, 0} + along(axis, layer));
    for (int i = 0; i < halos.fields; ++i) {
      messages.push_back({(rank + side + ranks) % ranks,
                          field == nullptr ? nullptr : reinterpret_cast<std::byte*>(field + i * layout.size + start),
                          halos.depth * layout.stride(axis) * sizeof(T)});
    }
  };
  add(sent, 1, end - halos.depth);
  add(received, -1, layout.first_layer - halos.depth);
  if (!halos.only_below) {
    add(sent, -1, layout.first_layer);
    add(received, 1, end);
  }
  program.exchange_halos(std::move(sent), std::move(received));
}

}  // namespace millrace
