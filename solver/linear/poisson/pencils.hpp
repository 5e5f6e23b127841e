// On several ranks, each solves whole lines of the last axis for its share of the axis before it.
#pragma once

#include "kernels/linear/pencils.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

template <class T>
class Pencils {
 public:
  Pencils(Device& device, const Layout& layers);

  /// Of values(), which has no ghosts.
  const Layout& layout() const { return layout_; }
  T* values() const { return values_; }
  /// Of the axis before the last.
  Share share() const { return share_; }

  void record_from_layers(Program& program, T* field) const;
  void record_to_layers(Program& program, T* field) const;

 private:
  Layout layers_;
  Share share_;
  Layout layout_{};
  const PencilPlace* places_;
  T* sorted_;
  T* values_;
  std::vector<Message> in_sorted_, in_values_;
};

}  // namespace millrace
