// The halos of the tiled step on several ranks. On one rank, nothing here records anything.
//
// Only the device knows which buffer holds the velocity, and a message's address is frozen. So the velocity's layers
// pass through buffers of their own, in slots: first those that go up, from the component across the cut on.
#pragma once

#include "kernels/step/unprojected.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {

template <class T, int Dim>
struct CopyLayers {
  static constexpr bool gpu_only = true;

  FusedVelocities<T, Dim> velocities;
  std::array<Offset, 2> starts;  ///< of the layers that go up and down
  int size;                      ///< of a layer
  T* slots;
  bool packs;

  MILLRACE_HD void operator()(Int3 number) const {
    const int slot = number[0] / size;
    T& entry = velocities.unprojected()[(slot + Dim - 1) % Dim][starts[slot / Dim] + number[0] % size];
    packs ? slots[number[0]] = entry : entry = slots[number[0]];
  }
};

/// The correction of the layer above reads the pressure one further.
template <class T>
void exchange_fused_pressure(Program& program, const Geometry<T>& geometry, T* pressure) {
  exchange_halos(program, geometry, pressure, {1, 1, 2});
}

template <class T, int Dim>
class FusedHalos {
 public:
  FusedHalos(Device& device, const Geometry<T>& geometry) : geometry_(geometry) {
    if (!geometry.layout.is_divided()) return;
    size_ = static_cast<int>(geometry.layout.stride(Dim - 1));
    peers_ = {neighbour_rank(device, geometry, -1), neighbour_rank(device, geometry, 1)};
    sent_ = device.allocate<T>(std::size_t{2} * Dim * size_);
    received_ = device.allocate<T>(std::size_t{2} * Dim * size_);
  }

  /// What the divergence needs: the lowest faces of the rank's cells.
  void exchange_flux(Program& program, const FusedVelocities<T, Dim>& u) const {
    exchange(program, u, {0, 1}, [] {}, [] {});
  }

  /// The rest of the velocity, beside the work that `record_work` records.
  void exchange_rest(Program& program, const FusedVelocities<T, Dim>& u,
                     const std::function<void()>& record_work) const {
    exchange(program, u, {1, 2 * Dim}, [] {}, record_work);
  }

  void exchange_all(Program& program, const FusedVelocities<T, Dim>& u, T* pressure) const {
    exchange(program, u, {0, 2 * Dim}, [&] { exchange_fused_pressure(program, geometry_, pressure); }, [] {});
  }

 private:
  struct Slots {
    int first, end;
  };

  void exchange(Program& program, const FusedVelocities<T, Dim>& u, Slots slots,
                const std::function<void()>& more_halos, const std::function<void()>& record_work) const {
    if (!geometry_.layout.is_divided()) return record_work();
    copy(program, u, slots, true);
    program.merge_halos([&] {
      program.exchange_halos(messages(slots, true), messages(slots, false));
      more_halos();
    });
    program.beside_halos(record_work);
    copy(program, u, slots, false);
  }

  /// Of those slots, the ones that have a rank to go to, or to come from.
  Slots served(Slots slots, bool sends) const {
    return {larger(slots.first, peer(0, sends) < 0 ? Dim : 0), smaller(slots.end, peer(1, sends) < 0 ? Dim : 2 * Dim)};
  }

  /// `way` is 0 for up, and 1 for down.
  int peer(int way, bool sends) const { return peers_[sends ? 1 - way : way]; }

  std::vector<Message> messages(Slots slots, bool sends) const {
    std::vector<Message> list;
    for (int slot = served(slots, sends).first; slot < served(slots, sends).end; ++slot) {
      T* values = element_of(sends ? sent_ : received_, Offset{slot} * size_);
      list.push_back({peer(slot / Dim, sends), reinterpret_cast<std::byte*>(values), size_ * sizeof(T)});
    }
    return list;
  }

  void copy(Program& program, const FusedVelocities<T, Dim>& u, Slots slots, bool packs) const {
    const Layout& layout = geometry_.layout;
    const auto start = [&](int layer) { return layer_start(layout, layout.first_layer + layer); };
    const auto [first, end] = served(slots, packs);
    for_each(program, packs ? "pack halos" : "unpack halos",
             Block{{first * size_, 0, 0}, {larger(end - first, 0) * size_, 1, 1}},
             CopyLayers<T, Dim>{u,
                                {start(packs ? layout.layers - 1 : -1), start(packs ? 0 : layout.layers)},
                                size_,
                                packs ? sent_ : received_,
                                packs});
  }

  Geometry<T> geometry_;
  int size_ = 0;
  std::array<int, 2> peers_{};  ///< below and above
  T* sent_ = nullptr;
  T* received_ = nullptr;
};

}  // namespace millrace
