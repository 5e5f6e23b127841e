// One stage of the direct solver: takes a field to the modes of one axis (or two), and back.
#pragma once

#include "kernels/step/unprojected.hpp"
#include "solver/grid/grid.hpp"
#include "solver/linear/poisson/axis_operator.hpp"
#include "solver/runtime/program.hpp"

namespace millrace {

enum class Direction : std::uint8_t { forward, backward };

inline std::string pass_name(const std::string& method, const std::string& axes, Direction direction) {
  return method + " " + axes + (direction == Direction::forward ? " forward" : " backward");
}

template <class T>
class Pass {
 public:
  virtual ~Pass() = default;

  virtual void record(Program& program, Direction direction, T* from, T* to) const = 0;

  /// If so, `from` and `to` are the same array; if not, they differ.
  virtual bool is_in_place() const = 0;

  /// What going forward and backward multiplies by.
  virtual double gain() const { return 1; }

  /// Which of a uniform axis's modes a transform leaves at that index.
  virtual int mode_in_slot(int /*axis*/, int slot) const { return slot; }

  /// Whether record_completing() takes a partial divergence forward, and completes it on the way.
  virtual bool completes_divergence() const { return false; }
  virtual void record_completing(Program& /*program*/, const PartialDivergence<T>& /*partial*/, T* /*to*/) const {}

  /// False for a product with eigenvectors.
  virtual bool is_transform() const { return true; }

  /// How many axes it covers.
  virtual int axes() const { return 1; }
};

/// Products with the eigenvectors: any axis. Through Eigen on the CPU, and cuBLAS on the GPU.
template <class T>
std::unique_ptr<Pass<T>> make_eigen_pass(Device& device, const Layout& layout, int axis, const Modes& modes);
template <class T>
std::unique_ptr<Pass<T>> make_cublas_pass(Device& device, const Layout& layout, int axis, const Modes& modes);

/// Fast transforms on the CPU, of `operators[axis]` and perhaps the next too.
template <class T>
std::unique_ptr<Pass<T>> make_fftw_pass(const Layout& layout, int axis, const std::vector<AxisOperator>& operators);

/// The same on the GPU, for the powers of two from 32 to 2048; else null.
template <class T>
std::unique_ptr<Pass<T>> make_gpu_transform_pass(Device& device, const Geometry<T>& geometry, int axis,
                                                 const std::vector<AxisOperator>& operators);

/// For the other lengths that MixedRadixPlan takes, if the card has room for them; else null.
template <class T>
std::unique_ptr<Pass<T>> make_mixed_radix_pass(Device& device, const Geometry<T>& geometry, int axis);

/// Those along x and y together, if a plane is small enough; else null.
template <class T>
std::unique_ptr<Pass<T>> make_mixed_radix_plane_pass(Device& device, const Geometry<T>& geometry);

/// The dense pass along x of a small 2D grid on the GPU. Null if the grid or the card does not suit it.
template <class T>
std::unique_ptr<Pass<T>> make_dense_rows_pass(Device& device, const Layout& layout, const Modes& modes);

template <class T>
const T* upload_as(Device& device, const std::vector<double>& values, std::ptrdiff_t origin = 0) {
  return device.upload(std::vector<T>(values.begin(), values.end()), origin);
}

/// What the products with an axis's eigenvectors share.
template <class T>
class DensePass : public Pass<T> {
 public:
  DensePass(Device& device, const Layout& field_layout, int dense_axis, const Modes& modes)
      : layout(field_layout),
        axis(dense_axis),
        pitch(modes.pitch),
        forward_(upload_as<T>(device, modes.forward)),
        backward_(upload_as<T>(device, modes.backward)) {}

  bool is_in_place() const override { return false; }
  bool is_transform() const override { return false; }

 protected:
  std::string name(Direction direction) const { return pass_name("dense", axis_names.at(axis), direction); }
  const T* matrix(Direction direction) const { return direction == Direction::forward ? forward_ : backward_; }

  Layout layout;
  int axis;
  int pitch;

 private:
  const T* forward_;
  const T* backward_;
};

}  // namespace millrace
