#include <Eigen/Core>

#include "solver/linear/poisson/pass.hpp"

namespace millrace {
namespace {

template <class T>
class EigenPass final : public DensePass<T> {
 public:
  using DensePass<T>::DensePass;

  void record(Program& program, Direction direction, T* from, T* to) const override {
    const T* matrix = this->matrix(direction);
    program.add(Operation::Kind::library, this->name(direction),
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
    const int n = layout.cells[axis];
    const int lines = layout.cells[1 - axis];
    const int bands = divide_up(lines, band);
    const ConstView modes(matrix, n, n, Eigen::OuterStride<>(pitch));
    const Eigen::OuterStride<> row(layout.row);
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
    for (int task = 0; task < bands * layout.cells[2]; ++task) {
      const int first = task % bands * band;
      const int count = std::min(band, lines - first);
      const Offset start = layout(along(1 - axis, first) + along(2, task / bands));
      if (axis == 0) {
        View(to + start, n, count, row).noalias() = modes * ConstView(from + start, n, count, row);
      } else {
        View(to + start, count, n, row).noalias() = ConstView(from + start, count, n, row) * modes.transpose();
      }
    }
  }

  using DensePass<T>::layout;
  using DensePass<T>::axis;
  using DensePass<T>::pitch;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_eigen_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
  return std::make_unique<EigenPass<T>>(device, layout, axis, modes);
}

template std::unique_ptr<Pass<float>> make_eigen_pass(Device&, const Layout&, int, const Modes&);
template std::unique_ptr<Pass<double>> make_eigen_pass(Device&, const Layout&, int, const Modes&);

}  // namespace millrace
