#include "solver/linear/helmholtz/helmholtz.hpp"

#include "kernels/linear/chebyshev.hpp"
#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"

namespace millrace {
namespace {

template <class T>
class DirectHelmholtz final : public Helmholtz<T> {
 public:
  DirectHelmholtz(Device& device, const Geometry<T>& geometry, const std::vector<std::vector<AxisOperator>>& operators,
                  bool lines_only, bool tuned, T* spare)
      : layout_(geometry.layout), spare_(spare) {
    for (const std::vector<AxisOperator>& axes : operators) {
      Passes<T> passes(device, geometry, lines_only ? std::vector<AxisOperator>() : axes, tuned);
      passes.eigenvalues[0].resize(layout_.cells[0]);
      const TridiagonalSolver<T> lines(device, layout_, static_cast<int>(axes.size()) - 1, axes.back(),
                                       passes.eigenvalues, false, 1 / passes.gain, tuned);
      fields_.push_back({std::move(passes), lines});
    }
  }

  void prepare(Program& program, Spread spread) const override {
    for (const Field& field : fields_) program.fork([&](Program& side) { field.lines.factor(side, spread); });
  }

  void solve(Program& program, Spread spread, T* values, const T* before) const override {
    program.join();
    for (const Field& field : fields_) {
      if (field.passes.list.empty()) {
        field.lines.record_adding(program, values, before, spread);
      } else {
        field.passes.record(program, values, spare_, 0,
                            [&](T* modes) { field.lines.record(program, modes, modes, {}); });
        for_each(program, "add change", layout_, AddShifted<T>{layout_, spread, before, values});
      }
      values = element_of(values, layout_.size);
      before = element_of(before, layout_.size);
    }
  }

  bool scans_lines() const override { return fields_[0].passes.list.empty() && fields_[0].lines.scans(); }

  void solve_lines(Program& program, T* from, T* to) const override {
    program.join();
    Offset start = 0;
    for (const Field& field : fields_) {
      field.lines.record(program, element_of(from, start), element_of(to, start), {});
      start += layout_.size;
    }
  }

  int words_moved() const override {
    int words = 0;
    for (const Field& field : fields_) {
      const auto passes = static_cast<int>(field.passes.list.size());
      words += field.lines.words_moved() + 4 * passes + (passes > 0 ? 3 : 1);
    }
    return words;
  }

 private:
  struct Field {
    Passes<T> passes;
    TridiagonalSolver<T> lines;
  };

  Layout layout_;

  T* spare_;
  std::vector<Field> fields_;
};

template <class T, int Dim, int Fields>
class ChebyshevHelmholtz final : public Helmholtz<T> {
 public:
  ChebyshevHelmholtz(Device& device, const Geometry<T>& geometry, const Grid& grid, const DiffusionMatrix& matrix,
                     double tolerance)
      : geometry_(geometry), tolerance_(tolerance) {
    const Offset origin = geometry_.layout.origin;
    for (const Axis& axis : grid.axes) fastest_ += 4 / (axis.smallest_width() * axis.smallest_width());
    const std::size_t size = Fields * geometry_.layout.size;
    neighbours_ = device.upload_made<CellFlags>(size, origin, [&] { return matrix.neighbours; });
    diagonal_ = device.upload_made<T>(size, origin,
                                      [&] { return std::vector<T>(matrix.diagonal.begin(), matrix.diagonal.end()); });
    for (T*& iterate : iterates_) iterate = device.allocate<T>(size, origin);
    state_ = device.allocate<ChebyshevState>(1);
  }

  void solve(Program& program, Spread spread, T* values, const T* before) const override {
    const Layout& layout = geometry_.layout;
    auto* goes_on = program.device().template allocate<Condition>(1);
    once(program, "plan sweeps", PlanChebyshev{state_, goes_on, spread, fastest_, tolerance_});
    program.repeat_while("diffusion has sweeps left", goes_on, [&](Program& pair) {
      pair.set_stage("diffusion");
      for (int parity = 0; parity < 2; ++parity) {
        exchange_halos(pair, geometry_, iterates_[parity], {Fields, 1, 1});
        for_each(pair, "sweep", layout,
                 ChebyshevStep<T, Dim, Fields>{geometry_, neighbours_, diagonal_, values, iterates_[parity],
                                               iterates_[1 - parity], state_, parity});
      }
      once(pair, "count sweeps", CountChebyshev{state_, goes_on});
    });
    for_each(program, "add change", layout, AddIterated<T>{layout, Fields, before, iterates_[0], values});
  }

  int words_moved() const override { return 14 * Fields; }

 private:
  Geometry<T> geometry_;

  double tolerance_;
  double fastest_ = 0;
  const CellFlags* neighbours_;
  const T* diagonal_;
  std::array<T*, 2> iterates_{};
  ChebyshevState* state_;
};

}  // namespace

template <class T>
std::unique_ptr<Helmholtz<T>> make_direct_helmholtz(Device& device, const Geometry<T>& geometry,
                                                    const std::vector<std::vector<AxisOperator>>& operators,
                                                    bool lines_only, bool tuned, T* spare) {
  return std::make_unique<DirectHelmholtz<T>>(device, geometry, operators, lines_only, tuned, spare);
}

template <class T>
std::unique_ptr<Helmholtz<T>> make_chebyshev_helmholtz(Device& device, const Geometry<T>& geometry, const Grid& grid,
                                                       const DiffusionMatrix& matrix, double tolerance) {
  const bool is_scalar = matrix.fields == 1;
  if (grid.dimensions() == 2) {
    if (is_scalar) return std::make_unique<ChebyshevHelmholtz<T, 2, 1>>(device, geometry, grid, matrix, tolerance);
    return std::make_unique<ChebyshevHelmholtz<T, 2, 2>>(device, geometry, grid, matrix, tolerance);
  }
  if (is_scalar) return std::make_unique<ChebyshevHelmholtz<T, 3, 1>>(device, geometry, grid, matrix, tolerance);
  return std::make_unique<ChebyshevHelmholtz<T, 3, 3>>(device, geometry, grid, matrix, tolerance);
}

using Operators = std::vector<std::vector<AxisOperator>>;
template std::unique_ptr<Helmholtz<float>> make_direct_helmholtz(Device&, const Geometry<float>&, const Operators&,
                                                                 bool, bool, float*);
template std::unique_ptr<Helmholtz<double>> make_direct_helmholtz(Device&, const Geometry<double>&, const Operators&,
                                                                  bool, bool, double*);
template std::unique_ptr<Helmholtz<float>> make_chebyshev_helmholtz(Device&, const Geometry<float>&, const Grid&,
                                                                    const DiffusionMatrix&, double);
template std::unique_ptr<Helmholtz<double>> make_chebyshev_helmholtz(Device&, const Geometry<double>&, const Grid&,
                                                                     const DiffusionMatrix&, double);

}  // namespace millrace
