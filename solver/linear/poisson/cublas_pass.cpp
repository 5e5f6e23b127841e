#include <cublas_v2.h>

#include "solver/error.hpp"
#include "solver/linear/poisson/pass.hpp"

namespace millrace {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw MachineError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
}

/// The workspace is set before any capture, because a conditional node's body cannot allocate.
std::shared_ptr<cublasContext> open_cublas(Device& device) {
  constexpr std::size_t workspace_bytes = std::size_t{4} << 20;
  auto* workspace = device.allocate<std::byte>(workspace_bytes);
  if (!device.traits().real) return nullptr;
  if (!device.kept.cublas) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    device.kept.cublas = std::shared_ptr<cublasContext>(handle, cublasDestroy);
  }
  auto handle = std::static_pointer_cast<cublasContext>(device.kept.cublas);
  check(cublasSetStream(handle.get(), static_cast<cudaStream_t>(device.stream())));
  check(cublasSetWorkspace(handle.get(), workspace, workspace_bytes));
  return handle;
}

template <class T>
class CublasPass final : public DensePass<T> {
 public:
  CublasPass(Device& device, const Layout& field_layout, int dense_axis, const Modes& modes)
      : DensePass<T>(device, field_layout, dense_axis, modes), handle_(open_cublas(device)) {}

  void record(Program& program, Direction direction, T* from, T* to) const override {
    program.add(Operation::Kind::library, this->name(direction),
                [pass = *this, matrix = this->matrix(direction), from, to](const Launch&) {
                  pass.axis == 0 ? pass.multiply_rows(matrix, from, to) : pass.multiply_columns(matrix, from, to);
                });
  }

 private:
  using DensePass<T>::layout;
  using DensePass<T>::pitch;

  static auto product() {
    if constexpr (std::is_same_v<T, double>) {
      return cublasDgemmStridedBatched;
    } else {
      return cublasSgemmStridedBatched;
    }
  }

  /// Odd sizes get slower kernels, so they take in one ghost layer, which the matrix's zero padding cancels.
  int even_size(int d) const { return layout.cells[d] + layout.cells[d] % 2; }

  void multiply_rows(const T* matrix, const T* from, T* to) const {
    constexpr int few_rows = 16;
    constexpr int cached_rows = 2048;
    constexpr Offset cached_entries = 1 << 24;
    const int n = even_size(0);
    const int planes = layout.cells[2];
    const auto run = [&](Offset start, int rows, Offset rows_apart, int batches, Offset batches_apart) {
      if (rows == 0 || batches == 0) return;
      const auto apart = static_cast<int>(rows_apart);
      check(product()(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, rows, n, &one, matrix, pitch, 0, from + start, apart,
                      batches_apart, &zero, to + start, apart, batches_apart, batches));
    };
    if (layout.cells[1] < smaller(few_rows, planes)) {
      run(0, planes, layout.plane, layout.cells[1], layout.row);
      return;
    }
    // Ghost rows ride along. One long product would read the field from memory once for each of its tiles of modes.
    const auto rows = static_cast<int>(layout.plane / layout.row * (planes - 1) + even_size(1));
    const int batches = layout.size > cached_entries ? rows / cached_rows : 0;
    run(0, cached_rows, layout.row, batches, cached_rows * layout.row);
    run(batches * layout.row * cached_rows, rows - batches * cached_rows, layout.row, 1, 0);
  }

  void multiply_columns(const T* matrix, const T* from, T* to) const {
    const auto row = static_cast<int>(layout.row);
    check(product()(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_T, even_size(0), even_size(1), even_size(1), &one, from, row,
                    layout.plane, matrix, pitch, 0, &zero, to, row, layout.plane, layout.cells[2]));
  }

  static constexpr T one = 1;
  static constexpr T zero = 0;
  std::shared_ptr<cublasContext> handle_;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_cublas_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
  return std::make_unique<CublasPass<T>>(device, layout, axis, modes);
}

template std::unique_ptr<Pass<float>> make_cublas_pass(Device&, const Layout&, int, const Modes&);
template std::unique_ptr<Pass<double>> make_cublas_pass(Device&, const Layout&, int, const Modes&);

}  // namespace millrace
