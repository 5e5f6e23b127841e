// The state of a run, copied to the host.
#pragma once

#include <memory>
#include <vector>

#include "kernels/monitors.hpp"

namespace millrace {

/// A field with one layer of ghosts (see kernels/geometry.hpp), indexed in the case's own order of axes.
struct HostField {
  std::byte* origin = nullptr;
  std::array<Offset, 3> stride{};
  bool single = false;

  Offset offset(Int3 at) const { return at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2]; }

  double operator()(Int3 at) const {
    return single ? reinterpret_cast<const float*>(origin)[offset(at)]
                  : reinterpret_cast<const double*>(origin)[offset(at)];
  }

  void set(Int3 at, double value) const {
    if (single) {
      reinterpret_cast<float*>(origin)[offset(at)] = static_cast<float>(value);
    } else {
      reinterpret_cast<double*>(origin)[offset(at)] = value;
    }
  }
};

/// A row of the history. With bodies it goes on with their record: see kernels/monitors.hpp.
struct History : HistoryRow {
  std::vector<double> bodies;
  // In the order of their columns:
  std::vector<double> probes;
  std::vector<double> fluxes;    ///< of the scalars
  std::vector<double> stresses;  ///< the shear on walls, and the forcing

  bool operator==(const History&) const = default;
};

struct Solid;

struct Snapshot {
  std::shared_ptr<std::byte> memory;
  std::array<HostField, 3> velocity;  ///< on each cell's high faces
  HostField pressure;                 ///< kinematic, with no ghosts
  double mean_pressure = 0;           ///< to take from that; 0 if a face fixes the pressure
  std::vector<HostField> scalars;
  ClockState clock{};
  std::shared_ptr<const Solid> solid;  ///< null without bodies
  std::vector<double> body_record;
  HostField held_pressure;        ///< of implicit diffusion without bodies; else null
  std::array<double, 3> drive{};  ///< the acceleration that holds the bulk velocity
  std::vector<double> averages;   ///< see kernels/averages.hpp; may be empty

  double centred(int c, Int3 at) const { return (velocity[c](at) + velocity[c](at + along(c, -1))) / 2; }
};

}  // namespace millrace
