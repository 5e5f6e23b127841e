// Fills the layers beyond a rank's own from its neighbours.
#pragma once

#include "kernels/grid/geometry.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

struct Halos {
  int fields = 1;  ///< which lie `layout.size` apart
  int below = 1;   ///< layers
  int above = 1;
};

/// With its ghosts along the other axes.
inline Offset layer_start(const Layout& layout, int layer) {
  return layout(Int3{-1, layout.divided_axis == 2 ? -1 : 0, 0} + along(layout.divided_axis, layer));
}

/// The rank on `side` -1 or 1. Beyond a face of the box it is -1.
template <class T>
int neighbour_rank(const Device& device, const Geometry<T>& geometry, int side) {
  const int next = device.rank() + side;
  if (next >= 0 && next < device.rank_count()) return next;
  return geometry.axes[geometry.layout.divided_axis].periodic ? (next + device.rank_count()) % device.rank_count() : -1;
}

/// Whole layers go. Records nothing on a single rank.
template <class T>
void exchange_halos(Program& program, const Geometry<T>& geometry, T* field, Halos halos = {}) {
  const Layout& layout = geometry.layout;
  if (!layout.is_divided()) return;
  const int axis = layout.divided_axis;
  const int end = layout.first_layer + layout.layers;

  std::vector<Message> sent;
  std::vector<Message> received;
  const auto add = [&](std::vector<Message>& messages, int side, int layer, int depth) {
    const int peer = neighbour_rank(program.device(), geometry, side);
    if (peer < 0 || depth == 0) return;
    const Offset start = layer_start(layout, layer);
    for (int i = 0; i < halos.fields; ++i) {
      messages.push_back({peer,
                          field == nullptr ? nullptr : reinterpret_cast<std::byte*>(field + i * layout.size + start),
                          depth * layout.stride(axis) * sizeof(T)});
    }
  };
  add(sent, 1, end - halos.below, halos.below);
  add(received, -1, layout.first_layer - halos.below, halos.below);
  add(sent, -1, layout.first_layer, halos.above);
  add(received, 1, end, halos.above);
  program.exchange_halos(std::move(sent), std::move(received));
}

}  // namespace millrace
