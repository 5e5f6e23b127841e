#include <Eigen/Core>

#include "solver/pressure/pass.hpp"

namespace millrace {
namespace {

template <class T>
class EigenPass final : public Pass<T> {
 public:
  EigenPass(Device& device, const Layout& layout, int axis, const Modes& modes)
      : layout_(layout),
        axis_(axis),
        pitch_(modes.pitch),
        forward_(upload_as<T>(device, modes.forward)),
        backward_(upload_as<T>(device, modes.backward)) {}

  bool is_in_place() const override { return false; }

  void record(Program& program, Direction direction, T* from, T* to) const override {
    const T* matrix = direction == Direction::forward ? forward_ : backward_;
    program.add(Operation::Kind::library, pass_name("dense", axis_names.at(axis_), direction),
                [pass = *this, matrix, from, to, threads = program.device().traits().threads](const Launch&) {
                  pass.multiply(matrix, from, to, threads);
                });
  }

 private:
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  using View = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;
  using ConstView = Eigen::Map<const Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;

  /// Threads take whole bands of lines of a fixed size, so the bits do not depend on their number.
  void multiply(const T* matrix, const T* from, T* to, int threads) const {
    constexpr int band = 64;
    const int n = layout_.cells[axis_];
    const int lines = layout_.cells[1 - axis_];
    const int bands = divide_up(lines, band);
    const ConstView modes(matrix, n, n, Eigen::OuterStride<>(pitch_));
    const Eigen::OuterStride<> row(layout_.row);
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
    for (int task = 0; task < bands * layout_.cells[2]; ++task) {
      const int first = task % bands * band;
      const int count = std::min(band, lines - first);
      const Offset start = layout_(along(1 - axis_, first) + along(2, task / bands));
      if (axis_ == 0) {
        View(to + start, n, count, row).noalias() = modes * ConstView(from + start, n, count, row);
      } else {
        View(to + start, count, n, row).noalias() = ConstView(from + start, count, n, row) * modes.transpose();
      }
    }
  }

  Layout layout_;
  int axis_;
  int pitch_;
  const T* forward_;
  const T* backward_;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_eigen_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
  return std::make_unique<EigenPass<T>>(device, layout, axis, modes);
}

template std::unique_ptr<Pass<float>> make_eigen_pass(Device&, const Layout&, int, const Modes&);
template std::unique_ptr<Pass<double>> make_eigen_pass(Device&, const Layout&, int, const Modes&);

}  // namespace millrace
