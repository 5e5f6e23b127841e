// The state of a run, copied to the host.
#pragma once

#include <memory>
#include <vector>

#include "kernels/diagnostics/averages.hpp"
#include "solver/state/levels.hpp"
#include "solver/state/registry.hpp"

namespace millrace {

/// Values that other ranks hold.
struct FarField {
  virtual ~FarField() = default;
  virtual double operator()(Int3 at) = 0;
};

/// A field with one layer of ghosts (see kernels/grid/geometry.hpp), indexed in the case's own order of axes.
struct HostField {
  std::byte* origin = nullptr;
  std::array<Offset, 3> stride{};
  bool single = false;
  FarField* far = nullptr;  ///< unless null, it is read in place of the memory
  double level = 0;         ///< the memory holds differences from it

  Offset offset(Int3 at) const { return at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2]; }

  double operator()(Int3 at) const {
    if (far != nullptr) return (*far)(at);
    const double stored = single ? reinterpret_cast<const float*>(origin)[offset(at)]
                                 : reinterpret_cast<const double*>(origin)[offset(at)];
    return level == 0 ? stored : level + stored;  // a zero keeps its sign
  }

  void set(Int3 at, double value) const {
    if (single) {
      reinterpret_cast<float*>(origin)[offset(at)] = static_cast<float>(value - level);
    } else {
      reinterpret_cast<double*>(origin)[offset(at)] = value - level;
    }
  }
};

struct BodyGeometry;
struct WallElements;

struct Snapshot {
  // The entries of the StateRegistry, with their values on the host.
  struct Field {
    std::string name;
    HostField values;
    int face_axis;
    Missing missing;
  };
  struct Numbers {
    std::string name;
    std::vector<double> values;
    Missing missing;
  };

  std::shared_ptr<std::byte> memory;
  Block own;  ///< the cells that it holds: those of this rank
  std::vector<Field> fields;
  std::vector<Numbers> numbers;
  ClockState clock{};
  Levels levels;
  std::vector<double> inputs;  ///< their present values

  // What frames show. These share their memory with the fields above, where they are among them.
  std::array<HostField, 3> velocity;  ///< on each cell's high faces
  HostField pressure;                 ///< kinematic, above its level, with no ghosts
  double mean_pressure = 0;           ///< to take from that; 0 if a face fixes the pressure
  std::vector<HostField> scalars;
  std::shared_ptr<const BodyGeometry> solid;  ///< null without bodies
  std::shared_ptr<const WallElements> walls;  ///< null unless they are modelled

  std::vector<double> averages;  ///< see kernels/diagnostics/averages.hpp; may be empty
  Block average_block;           ///< the entries that this rank has of each of its arrays
  std::vector<HostField> average_arrays;

  /// Makes room for that many arrays of averages, or for no averages.
  void hold_averages(int arrays) {
    const Int3 extent = average_block.extent;
    const Offset entries = Offset{extent[0]} * extent[1] * extent[2];
    averages.resize(arrays > 0 ? average_record::moments + arrays * entries : 0);
    average_arrays.assign(arrays, {nullptr, {1, extent[0], Offset{extent[0]} * extent[1]}});
    for (int i = 0; i < arrays; ++i) {
      HostField& array = average_arrays[i];
      array.origin = reinterpret_cast<std::byte*>(averages.data() + average_record::moments + i * entries -
                                                  array.offset(average_block.first));
    }
  }

  bool holds(Int3 at) const {
    bool is_within = true;
    for (int d = 0; d < 3; ++d) is_within &= at[d] >= own.first[d] && at[d] < own.first[d] + own.extent[d];
    return is_within;
  }

  double centred(int c, Int3 at) const { return (velocity[c](at) + velocity[c](at + along(c, -1))) / 2; }
};

}  // namespace millrace
