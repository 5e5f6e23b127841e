// Outlets that share a flow get the same mean pressure, by shifting flow from one to another.
//
// A transfer moves a unit of flow to one outlet from another, or from the pressure faces. Its potential is solved for
// once. After each solve, the sum of transfers that evens the pressures out is added to the faces and to phi.
#pragma once

#include "kernels/grid/cell_flags.hpp"
#include "kernels/step/clock.hpp"

namespace millrace {

struct OutletPoint {
  Offset face;  ///< from the first velocity component's origin
  Offset cell;
  double outward_area;
  int outlet;
};

struct OutletState {
  double area;
  double ambient;  ///< the mean pressure that it opens to
  // Means that MeasureOutlet finds.
  double pressure;
  double velocity;  ///< outward
  double shift;     ///< of that velocity
};

struct Transfer {
  int to;
  int from;  ///< or -1
  double amount;
};

template <class T>
struct MeasureOutlet {
  const OutletPoint* points;
  const T* pressure;
  const T* velocity;
  OutletState* outlet;

  struct Value {
    double force = 0;
    double flow = 0;

    MILLRACE_HD void merge(const Value& other) {
      force += other.force;
      flow += other.flow;
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    const OutletPoint& point = points[number[0]];
    return {std::fabs(point.outward_area) * pressure[point.cell], point.outward_area * velocity[point.face]};
  }

  MILLRACE_HD void finish(const Value& total) const {
    outlet->pressure = total.force / outlet->area;
    outlet->velocity = total.flow / outlet->area;
  }
};

struct Transfers {
  OutletState* outlets;
  int outlet_count;
  Transfer* list;
  int count;
  double* matrix;  ///< entry [i][j] is what transfer j adds to the mismatch of transfer i; later its inverse

  /// `weight` turns a pressure into what was measured. An outlet that draws fluid in takes it from rest.
  MILLRACE_HD double mismatch(int i, double weight) const {
    const auto excess = [&](int outlet) {
      if (outlet < 0) return 0.0;
      const double entering = smaller(outlets[outlet].velocity, 0.0);
      return outlets[outlet].pressure - weight * (outlets[outlet].ambient - entering * entering / 2);
    };
    return excess(list[i].to) - excess(list[i].from);
  }

  MILLRACE_HD void set_shifts() const {
    for (int k = 0; k < outlet_count; ++k) outlets[k].shift = 0;
    for (int i = 0; i < count; ++i) {
      outlets[list[i].to].shift += list[i].amount / outlets[list[i].to].area;
      if (list[i].from >= 0) outlets[list[i].from].shift -= list[i].amount / outlets[list[i].from].area;
    }
  }
};

struct SetOneTransfer {
  Transfers transfers;
  int transfer;
  double amount;

  MILLRACE_HD void operator()() const {
    for (int i = 0; i < transfers.count; ++i) transfers.list[i].amount = i == transfer ? amount : 0;
    transfers.set_shifts();
  }
};

/// After the last column, inverts the matrix in place. It is symmetric and definite, so that needs no pivoting.
struct NoteResponse {
  Transfers transfers;
  int column;

  MILLRACE_HD void operator()() const {
    const int n = transfers.count;
    double* a = transfers.matrix;
    for (int i = 0; i < n; ++i) a[i * n + column] = transfers.mismatch(i, 0);
    for (int k = 0; k < n && column == n - 1; ++k) {
      const double inverse = 1 / a[k * n + k];
      a[k * n + k] = 1;
      for (int j = 0; j < n; ++j) a[k * n + j] *= inverse;
      for (int i = 0; i < n; ++i) {
        if (i == k) continue;
        const double factor = a[i * n + k];
        a[i * n + k] = 0;
        for (int j = 0; j < n; ++j) a[i * n + j] -= factor * a[k * n + j];
      }
    }
  }
};

struct ChooseTransfers {
  Transfers transfers;
  double share;  ///< what was measured is the pressure times this share of the moment's interval
  const Clock* clock;
  Moment moment;

  MILLRACE_HD void operator()() const {
    const int n = transfers.count;
    for (int i = 0; i < n; ++i) transfers.list[i].amount = 0;
    for (int j = 0; j < n; ++j) {
      const double mismatch = transfers.mismatch(j, share * clock->interval(moment));
      for (int i = 0; i < n; ++i) transfers.list[i].amount -= transfers.matrix[i * n + j] * mismatch;
    }
    transfers.set_shifts();
  }
};

template <class T>
struct ShiftOutlets {
  const OutletPoint* points;
  const OutletState* outlets;
  T* velocity;

  MILLRACE_HD void operator()(Int3 number) const {
    const OutletPoint& point = points[number[0]];
    velocity[point.face] += T(point.outward_area > 0 ? outlets[point.outlet].shift : -outlets[point.outlet].shift);
  }
};

template <class T>
struct AddPotentials {
  Layout layout;
  const CellFlags* flags;
  const Transfer* transfers;
  T* const* potentials;
  int count;
  T* pressure;

  MILLRACE_HD void operator()(Int3 at) const {
    const Offset here = layout(at);
    T sum = 0;
    for (int i = 0; i < count; ++i) sum += T(transfers[i].amount) * potentials[i][here];
    pressure[here] += flags[here].if_set(CellFlags::active_bit, sum);
  }
};

}  // namespace millrace
