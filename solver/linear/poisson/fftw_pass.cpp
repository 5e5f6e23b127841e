// The CPU's Hartley and cosine transforms. FFTW vectorises only its complex ones, so pairs of lines ride those, by the
// method of kernels/tuned/real_transform.cuh.
#include <fftw3.h>

#include <complex>
#include <mutex>
#include <numbers>

#include "solver/error.hpp"
#include "solver/linear/poisson/pass.hpp"

namespace millrace {
namespace {

template <class T>
struct Fftw;

template <>
struct Fftw<double> {
  using Plan = fftw_plan_s;
  using Complex = fftw_complex;
  static constexpr auto plan = fftw_plan_many_dft;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
  using Plan = fftwf_plan_s;
  using Complex = fftwf_complex;
  static constexpr auto plan = fftwf_plan_many_dft;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

/// FFTW's planner is shared by the whole process.
std::mutex& planner_mutex() {
  static std::mutex mutex;
  return mutex;
}

constexpr int band_lines = 16;

/// Transforms a band of neighbouring lines at a time, side by side in buffers that stay in the cache.
template <class T>
class BandTransform {
 public:
  struct alignas(64) Point {
    std::array<T, band_lines> lines{};  ///< even lines are real parts, odd ones imaginary
  };
  using Buffer = std::vector<Point>;

  /// The plan is estimated, never timed, so that every run gives the same bits.
  BandTransform(const Layout& layout, int axis, bool cosine)
      : n_(layout.cells[axis]), along_(layout.stride(axis)), across_(layout.stride(1 - axis)), cosine_(cosine) {
    for (int k = 0; k < n_; ++k) {
      phases_.emplace_back(cosine ? std::polar(1.0, -std::numbers::pi * k / (2 * n_)) : std::complex(1.0, 1.0));
    }
    Buffer in(n_);
    Buffer out(n_);
    constexpr int pairs = band_lines / 2;
    const std::scoped_lock planning(planner_mutex());
    Plan* plan = Fftw<T>::plan(1, &n_, pairs, data(in), nullptr, pairs, 1, data(out), nullptr, pairs, 1, FFTW_FORWARD,
                               FFTW_ESTIMATE);
    if (plan == nullptr) throw MachineError("FFTW could not plan a transform");
    plan_ = {plan, [](Plan* old) {
               const std::scoped_lock destroying(planner_mutex());
               Fftw<T>::destroy(old);
             }};
  }

  void run(Direction direction, T* band, int lines, Buffer& in, Buffer& out) const {
    if (cosine_ && direction == Direction::backward) {
      for (int k = 0; k < n_; ++k) load(band + k * along_, lines, out[k]);
      for (int k = 0; k < n_; ++k) in[k] = merge(out[k], k == 0 ? Point{} : out[n_ - k], phases_[k]);
      Fftw<T>::execute(plan_.get(), data(in), data(out));
      for (int m = 0; m < n_; ++m) store(out[opposite(m)], lines, band + cell(m) * along_);
    } else {
      for (int m = 0; m < n_; ++m) load(band + cell(m) * along_, lines, in[m]);
      Fftw<T>::execute(plan_.get(), data(in), data(out));
      for (int k = 0; k < n_; ++k) store(separate(out[k], out[opposite(k)], phases_[k]), lines, band + k * along_);
    }
  }

 private:
  using Plan = typename Fftw<T>::Plan;

  static auto* data(Buffer& buffer) { return reinterpret_cast<typename Fftw<T>::Complex*>(buffer.data()); }
  int opposite(int k) const { return k == 0 ? 0 : n_ - k; }

  int cell(int m) const {
    if (!cosine_) return m;
    return 2 * m < n_ ? 2 * m : 2 * (n_ - m) - 1;
  }

  void load(const T* from, int lines, Point& to) const {
    if (lines < band_lines) {
      for (int line = 0; line < band_lines; ++line) to.lines[line] = line < lines ? from[line * across_] : 0;
    } else if (across_ == 1) {
      std::memcpy(to.lines.data(), from, sizeof to);
    } else {
      for (int line = 0; line < band_lines; ++line) to.lines[line] = from[line * across_];
    }
  }

  void store(const Point& from, int lines, T* to) const {
    if (lines < band_lines) {
      for (int line = 0; line < lines; ++line) to[line * across_] = from.lines[line];
    } else if (across_ == 1) {
      std::memcpy(to, from.lines.data(), sizeof from);
    } else {
      for (int line = 0; line < band_lines; ++line) to[line * across_] = from.lines[line];
    }
  }

  /// Each line's own spectrum, turned by the phase: its real part.
  static Point separate(const Point& mode, const Point& mirror, std::complex<T> phase) {
    Point result;
    for (int re = 0, im = 1; re < band_lines; re += 2, im += 2) {
      result.lines[re] =
          phase.real() * (mode.lines[re] + mirror.lines[re]) - phase.imag() * (mode.lines[im] - mirror.lines[im]);
      result.lines[im] =
          phase.real() * (mode.lines[im] + mirror.lines[im]) + phase.imag() * (mode.lines[re] - mirror.lines[re]);
    }
    return result;
  }

  /// conj(phase) (mode - i mirror)
  static Point merge(const Point& mode, const Point& mirror, std::complex<T> phase) {
    Point result;
    for (int re = 0, im = 1; re < band_lines; re += 2, im += 2) {
      const T real = mode.lines[re] + mirror.lines[im];
      const T imaginary = mode.lines[im] - mirror.lines[re];
      result.lines[re] = phase.real() * real + phase.imag() * imaginary;
      result.lines[im] = phase.real() * imaginary - phase.imag() * real;
    }
    return result;
  }

  int n_;
  Offset along_;
  Offset across_;
  bool cosine_;
  std::vector<std::complex<T>> phases_;
  std::shared_ptr<Plan> plan_;
};

/// In 3D it can cover x and y, a plane at a time, so that the field passes through memory once.
template <class T>
class FftwPass final : public Pass<T> {
 public:
  FftwPass(const Layout& layout, int axis, const std::vector<AxisOperator>& operators) : layout_(layout), axis_(axis) {
    for (int d = axis; d + 1 < std::ssize(operators) && operators[d].has_fast_transform(); ++d) {
      transforms_.emplace_back(layout, d, !operators[d].periodic);
      gain_ *= (operators[d].periodic ? 4.0 : 2.0) * operators[d].size();
      if (layout.cells[2] < fewest_planes_to_share) break;
    }
  }

  bool is_in_place() const override { return true; }
  double gain() const override { return gain_; }
  int axes() const override { return static_cast<int>(transforms_.size()); }

  void record(Program& program, Direction direction, T* field, T* /*to*/) const override {
    program.add(Operation::Kind::library,
                pass_name("transform", axes() == 2 ? "x and y" : axis_names.at(axis_), direction),
                [=, pass = *this, threads = program.device().traits().threads](const Launch&) {
#pragma omp parallel num_threads(threads) if (threads > 1)
                  pass.share_out(direction, field);
                });
  }

 private:
  static constexpr int fewest_planes_to_share = 32;

  void share_out(Direction direction, T* field) const {
    typename BandTransform<T>::Buffer in(larger(layout_.cells[axis_], layout_.cells[axis_ + axes() - 1]));
    auto out = in;
    const auto bands = [&](int d) { return divide_up(layout_.cells[1 - d], band_lines); };
    const auto run = [&](int d, int plane, int band) {
      const int first = band * band_lines;
      transforms_[d - axis_].run(direction, field + layout_(along(1 - d, first) + along(2, plane)),
                                 smaller(band_lines, layout_.cells[1 - d] - first), in, out);
    };
    const int tasks_per_plane = axes() == 2 ? 1 : bands(axis_);
#pragma omp for schedule(static) nowait
    for (int task = 0; task < tasks_per_plane * layout_.cells[2]; ++task) {
      if (axes() == 1) run(axis_, task / tasks_per_plane, task % tasks_per_plane);
      for (int d = 0; axes() == 2 && d < 2; ++d) {
        for (int band = 0; band < bands(d); ++band) run(d, task, band);
      }
    }
  }

  Layout layout_;
  int axis_;
  std::vector<BandTransform<T>> transforms_;
  double gain_ = 1;
};

}  // namespace

template <class T>
std::unique_ptr<Pass<T>> make_fftw_pass(const Layout& layout, int axis, const std::vector<AxisOperator>& operators) {
  return std::make_unique<FftwPass<T>>(layout, axis, operators);
}

template std::unique_ptr<Pass<float>> make_fftw_pass(const Layout&, int, const std::vector<AxisOperator>&);
template std::unique_ptr<Pass<double>> make_fftw_pass(const Layout&, int, const std::vector<AxisOperator>&);

}  // namespace millrace
