#include "solver/linear/poisson/pencils.hpp"

#include "solver/runtime/record.hpp"

namespace millrace {

template <class T>
Pencils<T>::Pencils(Device& device, const Layout& layers)
    : layers_(layers), share_(layers.cells[layers.divided_axis - 1], device.rank(), device.rank_count()) {
  const int last = layers.divided_axis;
  const Offset width = last == 2 ? layers.cells[0] : 1;  // of what one index of the shared axis stands for
  const Offset pitch = width * share_.count;
  layout_ = {layers.cells, -1, 0, layers.cells[last], last == 2 ? width : pitch, pitch, 0, pitch * layers.cells[last]};
  layout_.cells[last - 1] = share_.count;

  // All of a run's line solvers take turns in one pair of buffers.
  const Offset sorted_size = width * layers.cells[last - 1] * layers.layers;
  sorted_ = device.shared_scratch<T>(sorted_size + layout_.size);
  values_ = element_of(sorted_, sorted_size);

  const auto message = [](int peer, T* array, Offset start, Offset count) {
    return Message{peer, reinterpret_cast<std::byte*>(element_of(array, start)), count * sizeof(T)};
  };
  std::vector<PencilPlace> places;
  for (int peer = 0; peer < device.rank_count(); ++peer) {
    const Share lines(layers.cells[last - 1], peer, device.rank_count());
    const Share its_layers(layers.cells[last], peer, device.rank_count());
    const Offset start = width * lines.first * layers.layers;
    for (int i = 0; i < lines.count; ++i) places.push_back({start + i * width, width * lines.count});
    in_sorted_.push_back(message(peer, sorted_, start, width * lines.count * layers.layers));
    in_values_.push_back(message(peer, values_, pitch * its_layers.first, pitch * its_layers.count));
  }
  places_ = device.upload(places);
}

template <class T>
void Pencils<T>::record_from_layers(Program& program, T* field) const {
  for_each(program, "sort by rank", layers_, SortByRank<T, true>{layers_, places_, field, sorted_});
  program.exchange("transpose to lines", in_sorted_, in_values_);
}

template <class T>
void Pencils<T>::record_to_layers(Program& program, T* field) const {
  program.exchange("transpose to layers", in_values_, in_sorted_);
  for_each(program, "unsort", layers_, SortByRank<T, false>{layers_, places_, field, sorted_});
}

template class Pencils<float>;
template class Pencils<double>;

}  // namespace millrace
