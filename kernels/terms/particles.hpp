// Particles that the flow carries, and that do not act on it. docs/particles.md gives the scheme.
#pragma once

#include "kernels/diagnostics/history.hpp"
#include "kernels/grid/cell_flags.hpp"
#include "kernels/grid/geometry.hpp"
#include "kernels/terms/particle.hpp"

namespace millrace {

/// The cells and their walls, of the whole grid on any rank. All is in the solver's order of axes.
template <class T, int Dim>
struct ParticleGrid {
  Geometry<T> geometry;
  Shell<Dim> shell;
  Layout whole;
  const CellFlags* flags;  ///< in that layout; null without bodies
  int mirrors;             ///< a bit for each slip face of the case
  Point densities;         ///< cells to a unit of length, on average

  MILLRACE_HD bool is_open_side(Int3 at, int d, bool high) const {
    return flags == nullptr || flags[whole(at)].has(face_of(d, high));
  }

  MILLRACE_HD bool is_own(Int3 at) const {
    const int layer = at[Dim - 1] - geometry.layout.first_layer;
    return layer >= 0 && layer < geometry.layout.layers;
  }

  /// On a uniform axis the first guess is right.
  MILLRACE_HD Int3 cell_at(const Point& point) const {
    Int3 at{};
    for_axes<Dim>([&](int d) {
      const double* faces = geometry.axes[d].face;
      int last = whole.cells[d] - 1;
      const int guess = larger(0, smaller(static_cast<int>((point[d] - faces[-1]) * densities[d]), last));
      if (point[d] >= faces[guess - 1]) at[d] = guess;
      if (point[d] < faces[guess]) last = guess;
      while (at[d] < last) {
        const int middle = (at[d] + last) / 2;
        point[d] < faces[middle] ? last = middle : at[d] = middle + 1;
      }
    });
    return at;
  }

  /// Linear across each face, and with the parabolas that leave no divergence anywhere in the cell (Balsara 2001).
  template <class Velocities>
  MILLRACE_HD Point velocity(const Velocities& velocities, Int3 at, const Point& point) const {
    const auto u = velocities.around(geometry, at);
    std::array<T, Dim> place, width, inverse_width, sum{}, bend{};
    for_axes<Dim>([&](int d) {
      width[d] = geometry.axes[d].cell_length[at[d]];
      inverse_width[d] = geometry.axes[d].inverse_width[at[d]];
      place[d] = T(point[d] - geometry.axes[d].centre[at[d]]) * inverse_width[d];
    });
    const Slopes slopes(*this, at);
    for_axes<Dim>([&](int c) {
      const auto add_face = [&](int side) {
        const T middle = u(c, along(c, side < 0 ? -1 : 0));
        T value = middle;
        for_axes<Dim>([&](int d) {
          if (d == c) return;
          const T change = slopes(u, c, side > 0, d, middle) * width[d];
          value += change * place[d];
          bend[d] -= T(side) * change * inverse_width[c] * width[d] / 2;
        });
        sum[c] += (T(0.5) + T(side) * place[c]) * value;
      };
      add_face(-1);
      add_face(1);
    });
    Point result{};
    for_axes<Dim>([&](int c) { result[c] = sum[c] + bend[c] * (place[c] * place[c] - T(0.25)); });
    return result;
  }

  /// Takes a particle along one axis after another, through the faces that it meets. Returns its fate.
  MILLRACE_HD int walk(Int3& at, Point& position, Point target, Point& speed, bool sticks) const {
    int fate = Particle::airborne;
    for_axes<Dim>([&](int d) {
      if (fate != Particle::airborne) return;
      const AxisTables<T>& axis = geometry.axes[d];
      const int n = whole.cells[d];
      for (int crossed = 0; crossed < 4 * n + 16 && fate == Particle::airborne; ++crossed) {
        const bool high = target[d] > axis.face[at[d]];
        if (!high && !(target[d] < axis.face[at[d] - 1])) break;
        const bool is_on_box = at[d] == (high ? n - 1 : 0);
        const int face = face_of(d, high);
        const bool is_clear = is_open_side(at, d, high);
        const FaceKind kind = is_on_box ? shell.kind(face, shell.number(face, at)) : FaceKind::periodic;
        if (is_clear && kind == FaceKind::periodic) {
          if (is_on_box) target[d] += (high ? -1 : 1) * (axis.face[n - 1] - axis.face[-1]);
          at[d] = is_on_box ? n - 1 - at[d] : at[d] + (high ? 1 : -1);
        } else if (is_clear && is_open(kind)) {
          fate = Particle::left;
        } else if (sticks && !(is_clear && kind == FaceKind::slip && (mirrors >> face & 1) != 0)) {
          fate = Particle::stuck;
        } else {
          target[d] = 2 * axis.face[at[d] - (high ? 0 : 1)] - target[d];
          speed[d] = -speed[d];
        }
      }
      // A point on a face counts for the cell above it.
      const double top = axis.face[at[d]];
      position[d] = larger(axis.face[at[d] - 1], target[d] < top ? target[d] : std::nextafter(top, -HUGE_VAL));
    });
    return fate;
  }

 private:
  /// On a cell's faces, from the open faces beside them. No load waits for a branch, so that all travel together.
  class Slopes {
   public:
    MILLRACE_HD Slopes(const ParticleGrid& grid, Int3 at)
        : own_(grid.flags != nullptr ? grid.flags[grid.whole(at)].bits : 0xff) {
      for_axes<Dim>([&](int d) {
        const AxisTables<T>& axis = grid.geometry.axes[d];
        for (int side = 0; side < 2; ++side) {
          const bool exists = axis.periodic || at[d] != (side == 0 ? 0 : grid.whole.cells[d] - 1);
          const int sides = grid.flags != nullptr ? grid.flags[grid.whole(at + along(d, 2 * side - 1))].bits : 0xff;
          shared_[d][side] = exists ? sides & own_ : 0;
          inverse_gaps_[d][side] = axis.inverse_gap[at[d] + side - 1];
        }
      });
    }

    /// Of component c along d.
    template <class Velocity>
    MILLRACE_HD T operator()(const Velocity& u, int c, bool high, int d, T middle) const {
      const Int3 face = along(c, high ? 0 : -1);
      const T before = (middle - u(c, face + along(d, -1))) * inverse_gaps_[d][0];
      const T after = (u(c, face + along(d)) - middle) * inverse_gaps_[d][1];
      const bool has_before = (shared_[d][0] >> face_of(c, high) & 1) != 0;
      const bool has_after = (shared_[d][1] >> face_of(c, high) & 1) != 0;
      return ((has_before ? before : 0) + (has_after ? after : 0)) * T(has_before && has_after ? 0.5 : 1);
    }

   private:
    int own_;
    std::array<std::array<int, 2>, Dim> shared_;  ///< the open sides that each neighbour has in common with the cell
    std::array<std::array<T, 2>, Dim> inverse_gaps_;
  };
};

/// What all particles of a cloud share.
struct CloudMotion {
  Int3 order;  ///< see Plan
  double response_time;
  Point gravity;
  bool sticks;
  bool starts_with_fluid;

  MILLRACE_HD Point to_solver(const Point& vector) const {
    return {part(vector, order[0]), part(vector, order[1]), part(vector, order[2])};
  }
  MILLRACE_HD Point to_case(const Point& vector) const {
    const auto own = [&](int d) { return order[0] == d ? vector[0] : (order[1] == d ? vector[1] : vector[2]); };
    return {own(0), own(1), own(2)};
  }

  /// The displacement and the velocity after a time h, exactly, while the fluid goes from `fluid` to that plus
  /// `change`.
  MILLRACE_HD std::array<Point, 2> fly(const Point& velocity, const Point& fluid, const Point& change, double h) const {
    if (response_time == 0) return {h * (fluid + 0.5 * change), fluid + change};
    const double z = h / response_time;
    const double first = -std::expm1(-z) / z;
    const double second = z < 1e-3 ? 0.5 - z / 6 * (1 - z / 4 * (1 - z / 5)) : (1 - first) / z;
    const Point lag = velocity - fluid;
    return {h * (fluid + first * lag + (0.5 - second) * change + h * second * gravity),
            fluid + std::exp(-z) * lag + (1 - first) * change + h * first * gravity};
  }

 private:
  MILLRACE_HD static double part(const Point& vector, int d) {
    return d == 0 ? vector[0] : (d == 1 ? vector[1] : vector[2]);
  }
};

/// Every rank holds all particles. So each first samples the fluid for those in its cells, and the ranks add that up.
enum class FlightPart : std::uint8_t { whole, sampling, moving };

/// Either releases those that are due, at a step's start, or takes them through the step, with the velocity that its
/// second stage starts from.
template <class T, int Dim, class Velocities>
struct Fly {
  using NeedsManyRegisters = void;
  static constexpr bool gpu_only = Velocities::gpu_only;

  ParticleGrid<T, Dim> grid;
  Velocities velocities;
  CloudMotion motion;
  const Clock* clock;
  Particle* particles;
  const int* order;  ///< or null
  bool releases;
  FlightPart part;
  Point* samples;  ///< on several ranks

  MILLRACE_HD void operator()(Int3 number) const {
    const int index = order != nullptr ? order[number[0]] : number[0];
    Particle particle = particles[index];
    if (part == FlightPart::sampling) samples[index] = {};
    const ClockState& now = clock->state;
    if (releases ? particle.fate != Particle::waiting || particle.release > now.time + now.last_dt / 2
                 : particle.fate != Particle::airborne)
      return;

    const double lead = releases ? 0 : wray::reach(0) * clock->dt;
    Point place = motion.to_solver(particle.position);
    Int3 at = grid.cell_at(place);
    const Int3 start = at;
    if (!releases) {
      std::array<Point, 2> flight =
          motion.fly(motion.to_solver(particle.velocity), motion.to_solver(particle.fluid), {}, lead);
      grid.walk(at, place, place + flight[0], flight[1], true);
    }
    Point fluid{};
    if (part != FlightPart::moving && grid.is_own(at)) fluid = grid.velocity(velocities, at, place);
    if (part == FlightPart::sampling) {
      samples[index] = fluid;
      return;
    }
    if (part == FlightPart::moving) fluid = samples[index];

    if (releases) {
      particle.fate = Particle::airborne;
      if (motion.starts_with_fluid) particle.velocity = motion.to_case(fluid);
    } else {
      move(particle, start, fluid, lead);
    }
    particle.fluid = motion.to_case(fluid);
    particle.sampled = now.time + lead;
    particles[index] = particle;
  }

 private:
  /// The fluid's velocity goes along the line through this sample and the last.
  MILLRACE_HD void move(Particle& particle, Int3 at, const Point& fluid, double lead) const {
    const double gap = larger(clock->state.time - particle.sampled, 0.0) + lead;
    const Point rate = (1 / gap) * (fluid - motion.to_solver(particle.fluid));
    std::array<Point, 2> flight =
        motion.fly(motion.to_solver(particle.velocity), fluid - lead * rate, clock->dt * rate, clock->dt);
    Point position = motion.to_solver(particle.position);
    const int fate = grid.walk(at, position, position + flight[0], flight[1], motion.sticks);
    particle.position = motion.to_case(position);
    particle.velocity = (fate == Particle::stuck ? 0 : 1) * motion.to_case(flight[1]);
    particle.fate = fate;
  }
};

/// The flow mixes a cloud. Sorted by these keys, neighbouring threads read neighbouring cells again.
template <class T, int Dim>
struct FindBricks {
  static constexpr bool gpu_only = true;

  ParticleGrid<T, Dim> grid;
  CloudMotion motion;
  const Particle* particles;
  unsigned* keys;

  /// Bricks of 32 x 16 x 8 cells, each in 16 pieces. A compact one shares more of its halo, and keeps its shape longer.
  MILLRACE_HD static unsigned key(Int3 cells, Int3 at) {
    const unsigned brick =
        (at[2] / 8 * divide_up<unsigned>(cells[1], 16) + at[1] / 16) * divide_up(cells[0], 32) + at[0] / 32;
    return 16 * brick + at[1] / 4 % 4 * 4 + at[2] / 4 % 2 * 2 + at[0] / 16 % 2;
  }

  MILLRACE_HD void operator()(Int3 number) const {
    keys[number[0]] = key(grid.whole.cells, grid.cell_at(motion.to_solver(particles[number[0]].position)));
  }
};

struct DecideOnSorting {
  const Clock* clock;
  Condition* is_due;

  MILLRACE_HD void operator()() const {
    constexpr int steps_between = 16;
    is_due->set(clock->idle == 0 && clock->state.step % steps_between == 0);
  }
};

struct CountParticles {
  const Particle* particles;
  HistoryColumns row;
  std::array<int, 3> columns;

  struct Value {
    std::array<double, 3> counts{};

    MILLRACE_HD void merge(const Value& other) {
      for_axes<3>([&](int i) { counts[i] += other.counts[i]; });
    }
  };

  MILLRACE_HD Value operator()(Int3 number) const {
    Value one;
    for_axes<3>([&](int i) { one.counts[i] = particles[number[0]].fate == Particle::airborne + i ? 1 : 0; });
    return one;
  }
  MILLRACE_HD void finish(const Value& total) const {
    for_axes<3>([&](int i) { row[columns[i]] = total.counts[i]; });
  }
};

}  // namespace millrace
