#include "solver/linear/poisson/axis_operator.hpp"

#include <Eigen/Eigenvalues>
#include <numbers>

#include "solver/error.hpp"

namespace millrace {
namespace {

using std::numbers::pi;

/// Mode k of a uniform axis makes this many quarter waves along it.
std::int64_t quarter_waves(const AxisOperator& op, std::int64_t k) {
  return op.periodic ? 4 * k : 2 * k + static_cast<int>(op.fixed_low) + static_cast<int>(op.fixed_high);
}

/// Orthonormal columns.
Eigen::MatrixXd uniform_eigenvectors(const AxisOperator& op) {
  const int n = op.size();
  Eigen::MatrixXd vectors(n, n);
  for (int k = 0; k < n; ++k) {
    for (int i = 0; i < n; ++i) {
      const std::int64_t half_cells = op.periodic ? 2 * i : 2 * i + 1;
      const double angle =
          pi * static_cast<double>(quarter_waves(op, k) * half_cells % (std::int64_t{8} * n)) / (4.0 * n);
      if (op.periodic) {
        vectors(i, k) = std::cos(angle) + std::sin(angle);
      } else {
        vectors(i, k) = op.fixed_low ? std::sin(angle) : std::cos(angle);
      }
    }
    vectors.col(k).normalize();
  }
  return vectors;
}

/// Solves the eigenproblem of the operator scaled by the square roots of the widths, which makes it symmetric.
Eigen::MatrixXd stretched_eigenvectors(const AxisOperator& op, std::vector<double>& eigenvalues) {
  const int n = op.size();
  const std::vector<TridiagonalRow<double>> rows = op.rows();
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(n, n);
  for (int i = 0; i < n; ++i) {
    const int next = (i + 1) % n;
    const double coupling = rows[i].link / std::sqrt(rows[i].width * rows[next].width);
    matrix(i, i) += (rows[i].link + rows[i].leak) / rows[i].width;
    matrix(next, next) += rows[i].link / rows[next].width;
    matrix(i, next) -= coupling;
    matrix(next, i) -= coupling;
  }
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  const double scale = matrix.diagonal().maxCoeff();
  matrix /= scale;
  if (op.periodic) {
    solver.compute(matrix);
  } else {
    solver.computeFromTridiagonal(matrix.diagonal(), matrix.diagonal(-1));
  }
  if (solver.info() != Eigen::Success) throw MachineError("the eigenvectors of a stretched axis did not converge");

  // Rayleigh quotients as sums of squares: they keep the small eigenvalues accurate, and positive.
  const Eigen::MatrixXd& vectors = solver.eigenvectors();
  for (int k = op.is_singular() ? 1 : 0; k < n; ++k) {
    const auto value = [&](int i) { return vectors(i % n, k) / std::sqrt(rows[i % n].width); };
    for (int i = 0; i < n; ++i) {
      eigenvalues[k] += rows[i].link * std::pow(value(i + 1) - value(i), 2) + rows[i].leak * std::pow(value(i), 2);
    }
  }
  return vectors;
}

}  // namespace

std::vector<TridiagonalRow<double>> AxisOperator::rows() const {
  const int n = size();
  std::vector<TridiagonalRow<double>> result(n);
  if (on_faces) {
    const int unknowns = periodic ? n : n - 1;
    for (int i = 0; i < n; ++i) {
      result[i].width = (axis.width(i) + axis.width((i + 1) % n)) / 2;
      result[i].link = i + 1 < unknowns || periodic ? 1 / axis.width((i + 1) % n) : 0;
      result[i].leak = i < unknowns ? 0 : 1 / result[i].width;
    }
    if (fixed_low) result[0].leak += 1 / axis.width(0);
    if (fixed_high) result[n - 2].leak += 1 / axis.width(n - 1);
    return result;
  }
  for (int i = 0; i < n; ++i) {
    result[i].width = axis.width(i);
    result[i].link = i + 1 < n || periodic ? 2 / (axis.width(i) + axis.width((i + 1) % n)) : 0;
  }
  if (fixed_low) result.front().leak = 2 / axis.width(0);
  if (fixed_high) result.back().leak = 2 / axis.width(n - 1);
  return result;
}

std::vector<double> uniform_eigenvalues(const AxisOperator& op) {
  const int n = op.size();
  std::vector<double> values(n);
  for (int k = 0; k < n; ++k) {
    const auto quarters = static_cast<double>(quarter_waves(op, op.periodic ? std::min(k, n - k) : k));
    values[k] = std::pow(2 * std::sin(pi * quarters / (4.0 * n)) / op.axis.width(0), 2);
  }
  return values;
}

Modes find_modes(const AxisOperator& op, bool sizes_only) {
  constexpr int alignment = 16;
  const int n = op.size();
  Modes modes;
  modes.pitch = divide_up(n, alignment) * alignment;
  modes.eigenvalues = op.has_known_modes() ? uniform_eigenvalues(op) : std::vector<double>(n);
  if (sizes_only) return modes;
  modes.forward.resize(static_cast<std::size_t>(modes.pitch) * modes.pitch);
  modes.backward = modes.forward;

  const Eigen::MatrixXd vectors =
      op.has_known_modes() ? uniform_eigenvectors(op) : stretched_eigenvectors(op, modes.eigenvalues);
  const std::vector<TridiagonalRow<double>> rows = op.rows();
  for (int i = 0; i < n; ++i) {
    const double root = std::sqrt(rows[i].width * n / op.axis.length());
    for (int k = 0; k < n; ++k) {
      modes.forward[k + static_cast<std::size_t>(i) * modes.pitch] = vectors(i, k) * root;
      modes.backward[i + static_cast<std::size_t>(k) * modes.pitch] = vectors(i, k) / root;
    }
  }
  return modes;
}

}  // namespace millrace
