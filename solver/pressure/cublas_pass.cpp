#include <cublas_v2.h>

#include "solver/error.hpp"
#include "solver/pressure/pass.hpp"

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
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
  check(cublasSetStream(handle, static_cast<cudaStream_t>(device.stream())));
  check(cublasSetWorkspace(handle, workspace, workspace_bytes));
  return owner;
}

template <class T>
class CublasPass final : public Pass<T> {
 public:
  CublasPass(Device& device, const Layout& layout, int axis, const Modes& modes)
      : handle_(open_cublas(device)),
        layout_(layout),
        axis_(axis),
        pitch_(modes.pitch),
        forward_(upload_as<T>(device, modes.forward)),
        backward_(upload_as<T>(device, modes.backward)) {}

  bool is_in_place() const override { return false; }

  void record(Program& program, Direction direction, T* from, T* to) const override {
    const T* matrix = direction == Direction::forward ? forward_ : backward_;
    program.add(Operation::Kind::library, pass_name("dense", axis_names.at(axis_), direction),
                [pass = *this, matrix, from, to](const Launch&) { pass.multiply(matrix, from, to); });
  }

 private:
  void multiply(const T* matrix, const T* from, T* to) const {
    const auto product = [] {
      if constexpr (std::is_same_v<T, double>) {
        return cublasDgemmStridedBatched;
      } else {
        return cublasSgemmStridedBatched;
      }
    }();
    // Odd sizes get slower kernels, so they take in one ghost layer, which the matrix's zero padding cancels.
    const auto even = [](int size) { return size + size % 2; };
    const int nx = even(layout_.cells[0]);
    const int ny = even(layout_.cells[1]);
    const int planes = layout_.cells[2];
    const auto row = static_cast<int>(layout_.row);
    const T one = 1;
    const T zero = 0;
    constexpr int few_rows = 16;
    if (axis_ == 0 && layout_.cells[1] < smaller(few_rows, planes)) {
      check(product(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, nx, planes, nx, &one, matrix, pitch_, 0, from,
                    static_cast<int>(layout_.plane), row, &zero, to, static_cast<int>(layout_.plane), row,
                    layout_.cells[1]));
    } else if (axis_ == 0) {
      const auto rows = static_cast<int>(layout_.plane / layout_.row * (planes - 1) + ny);  // ghost rows ride along
      check(product(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, nx, rows, nx, &one, matrix, pitch_, 0, from, row, 0, &zero,
                    to, row, 0, 1));
    } else {
      check(product(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_T, nx, ny, ny, &one, from, row, layout_.plane, matrix, pitch_,
                    0, &zero, to, row, layout_.plane, planes));
    }
  }

  std::shared_ptr<cublasContext> handle_;
  Layout layout_;
  int axis_;
  int pitch_;
  const T* forward_;
  const T* backward_;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_cublas_pass(Device& device, const Layout& layout, int axis, const Modes& modes) {
  return std::make_unique<CublasPass<T>>(device, layout, axis, modes);
}

template std::unique_ptr<Pass<float>> make_cublas_pass(Device&, const Layout&, int, const Modes&);
template std::unique_ptr<Pass<double>> make_cublas_pass(Device&, const Layout&, int, const Modes&);

}  // namespace millrace
