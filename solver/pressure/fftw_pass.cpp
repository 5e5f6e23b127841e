#include <fftw3.h>

#include <mutex>

#include "solver/error.hpp"
#include "solver/pressure/pass.hpp"

namespace millrace {
namespace {

template <class T>
struct Fftw;

template <>
struct Fftw<double> {
  using Plan = fftw_plan_s;
  static constexpr auto plan = fftw_plan_guru64_r2r;
  static constexpr auto execute = fftw_execute_r2r;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
  using Plan = fftwf_plan_s;
  static constexpr auto plan = fftwf_plan_guru64_r2r;
  static constexpr auto execute = fftwf_execute_r2r;
  static constexpr auto destroy = fftwf_destroy_plan;
};

/// FFTW's planner is shared by the whole process.
std::mutex& planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

fftw_r2r_kind transform_kind(const AxisOperator& op, Direction direction) {
  const bool forward = direction == Direction::forward;
  if (op.periodic) return forward ? FFTW_R2HC : FFTW_HC2R;
  if (op.fixed_low != op.fixed_high) return op.fixed_low ? FFTW_RODFT11 : FFTW_REDFT11;
  if (op.fixed_low) return forward ? FFTW_RODFT10 : FFTW_RODFT01;
  return forward ? FFTW_REDFT10 : FFTW_REDFT01;
}

template <class T>
class FftwPass final : public Pass<T> {
 public:
  FftwPass(const Layout& layout, int axis, AxisOperator op) : layout_(layout), axis_(axis), op_(std::move(op)) {}

  bool is_in_place() const override { return true; }
  double gain() const override { return (op_.periodic ? 1.0 : 2.0) * op_.size(); }

  void record(Program& program, Direction direction, T* field, T* /*to*/) const override {
    constexpr int band = 32;  // lines that a thread transforms at once
    const int lines = layout_.cells[1 - axis_];
    const int bands = divide_up(lines, band);
    const bool real = program.device().traits().real;
    const auto whole = real ? plan(direction, field, std::min(band, lines)) : nullptr;
    const auto last = real ? plan(direction, field, lines - (bands - 1) * band) : nullptr;
    program.add(Operation::Kind::library, pass_name("transform", axis_names.at(axis_), direction),
                [=, layout = layout_, across = 1 - axis_, threads = program.device().traits().threads](const Launch&) {
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
                  for (int task = 0; task < bands * layout.cells[2]; ++task) {
                    T* start = field + layout(along(across, task % bands * band) + along(2, task / bands));
                    Fftw<T>::execute((task % bands == bands - 1 ? last : whole).get(), start, start);
                  }
                });
  }

 private:
  using Plan = typename Fftw<T>::Plan;

  /// Plans are estimated, never timed, so that every run gives the same bits.
  std::shared_ptr<Plan> plan(Direction direction, T* field, int lines) const {
    const fftw_iodim64 line{op_.size(), layout_.stride(axis_), layout_.stride(axis_)};
    const fftw_iodim64 batch{lines, layout_.stride(1 - axis_), layout_.stride(1 - axis_)};
    const fftw_r2r_kind kind = transform_kind(op_, direction);
    const std::scoped_lock planning(planner_mutex());
    Plan* made = Fftw<T>::plan(1, &line, 1, &batch, field, field, &kind, FFTW_ESTIMATE);
    if (made == nullptr) throw MachineError("FFTW could not plan a transform");
    return {made, [](Plan* old) {
              const std::scoped_lock destroying(planner_mutex());
              Fftw<T>::destroy(old);
            }};
  }

  Layout layout_;
  int axis_;
  AxisOperator op_;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_fftw_pass(Device& /*device*/, const Layout& layout, int axis, const AxisOperator& op) {
  return std::make_unique<FftwPass<T>>(layout, axis, op);
}

template std::unique_ptr<Pass<float>> make_fftw_pass(Device&, const Layout&, int, const AxisOperator&);
template std::unique_ptr<Pass<double>> make_fftw_pass(Device&, const Layout&, int, const AxisOperator&);

}  // namespace millrace
