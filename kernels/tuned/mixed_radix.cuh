// The transforms of real_transform.cuh for any length whose prime factors are 2, 3, 5 and 7, by a whole block.
//
// The length is not a constant, so the lines stay in shared memory. Forward, the FFT decimates in frequency, and
// backward in time, so both work in place and the modes need no sorting. They are stored in pairs: slot q and slot
// n - q hold a mode and its mirror image, in the order in which the FFT leaves them.
#pragma once

#include "kernels/tuned/real_transform.cuh"

namespace millrace {

/// One pass: butterflies of `radix` points that lie `span` apart.
struct RadixPass {
  int radix;
  int span;
  int root_step;          ///< n / (radix span)
  unsigned inverse_span;  ///< 2^31 / span, rounded up
};

/// Where the FFT leaves the modes of slots q and n - q.
struct alignas(4) ModePair {
  std::uint16_t first, second;
};

template <class T>
struct MixedRadixTables {
  static constexpr int most_passes = 8;

  int length;
  bool cosine;
  int pass_count;
  std::array<RadixPass, most_passes> passes;
  // Each has pair_count() entries.
  const Complex<T>* roots;   ///< exp(-2 pi i k / n)
  const Complex<T>* phases;  ///< of each pair's first mode, for the cosine transform
  const ModePair* pairs;

  MILLRACE_HD int pair_count() const { return length / 2 + 1; }
  /// Of shared memory, for lines whose points lie `pitch` apart, and for a copy of the tables.
  MILLRACE_HD int shared_bytes(int pitch) const {
    return static_cast<int>((length * pitch + (cosine ? 2 : 1) * pair_count()) * sizeof(Complex<T>) +
                            pair_count() * sizeof(ModePair));
  }
};

/// A thread's share of the work on lines side by side: every `step`th item of one line, from `first`.
struct LineShare {
  int line;
  int first;
  int step;

  /// Neighbouring threads take neighbouring lines. Those left over get nothing.
  MILLRACE_DEVICE static LineShare of(unsigned lines) {
    const unsigned step = blockDim.x / lines;
    const unsigned first = threadIdx.x / lines;
    return {static_cast<int>(threadIdx.x % lines), static_cast<int>(first < step ? first : 1U << 30),
            static_cast<int>(step)};
  }
};

/// Works on complex lines side by side. Each holds two real ones.
template <class T>
class MixedRadixTransform {
 public:
  /// Copies the tables to shared memory, which a barrier must complete.
  MILLRACE_DEVICE MixedRadixTransform(const MixedRadixTables<T>& tables, Complex<T>* shared, int pitch)
      : tables_(tables),
        points_(shared),
        pitch_(pitch),
        roots_(shared + tables.length * pitch),
        phases_(roots_ + (tables.cosine ? tables.pair_count() : 0)),
        pairs_(reinterpret_cast<ModePair*>(phases_ + tables.pair_count())) {
    for (int q = threadIdx.x; q < tables.pair_count(); q += blockDim.x) {
      roots_[q] = tables.roots[q];
      if (tables.cosine) phases_[q] = tables.phases[q];
      pairs_[q] = tables.pairs[q];
    }
  }

  /// Where a forward transform takes cell i from.
  MILLRACE_DEVICE Complex<T>& input_cell(int i, int line) const { return point(unfolded(i), line); }
  /// Where a backward one leaves it. The inverse FFT is the forward one, read backwards.
  MILLRACE_DEVICE const Complex<T>& output_cell(int i, int line) const {
    return point(tables_.cosine && i > 0 ? tables_.length - unfolded(i) : i, line);
  }

  /// The slot of the mirror image of slot q's mode. It is q itself for the first mode, and perhaps for the last.
  MILLRACE_DEVICE int mirror_slot(int q) const { return q == 0 ? 0 : tables_.length - q; }

  /// Takes the two lines' spectra apart after a forward FFT, and calls `store(slot, mode)` for q and its mirror image.
  template <class Store>
  MILLRACE_DEVICE void read_modes(int q, int line, const Store& store) const {
    const ModePair pair = pairs_[q];
    const Complex<T> first = point(pair.first, line);
    const Complex<T> second = point(pair.second, line);
    const Complex<T> phase = tables_.cosine ? phases_[q] : Complex<T>{1, 1};
    store(q, separated(first, second, phase));
    if (mirror_slot(q) != q)
      store(mirror_slot(q), separated(second, first, tables_.cosine ? mirror_phase(phase) : phase));
  }

  /// Puts them together for a backward one.
  MILLRACE_DEVICE void write_modes(int q, int line, Complex<T> mode, Complex<T> mirror) const {
    const ModePair pair = pairs_[q];
    if (tables_.cosine) {
      const Complex<T> phase = phases_[q];
      point(pair.second, line) = mirror_phase(phase).conjugate() * (mirror + mode.times_minus_i());
      point(pair.first, line) = q == 0 ? mode : phase.conjugate() * (mode + mirror.times_minus_i());
    } else {
      point(pair.second, line) = separated(mirror, mode, {1, 1});  // the Hartley transform is its own inverse
      point(pair.first, line) = separated(mode, mirror, {1, 1});
    }
  }

  /// It starts and ends with a barrier.
  template <bool Forward>
  MILLRACE_DEVICE void fft(LineShare share) const {
#pragma unroll 1
    for (int done = 0; done < tables_.pass_count; ++done) {
      const RadixPass& pass = tables_.passes[Forward ? done : tables_.pass_count - 1 - done];
      __syncthreads();
      switch (pass.radix) {
        case 2: run<2, Forward>(pass, share); break;
        case 3: run<3, Forward>(pass, share); break;
        case 4: run<4, Forward>(pass, share); break;
        case 5: run<5, Forward>(pass, share); break;
        case 6: run<6, Forward>(pass, share); break;
        case 7: run<7, Forward>(pass, share); break;
        default: run<8, Forward>(pass, share);
      }
    }
    __syncthreads();
  }

 private:
  MILLRACE_DEVICE Complex<T>& point(int position, int line) const { return points_[position * pitch_ + line]; }

  MILLRACE_DEVICE int unfolded(int i) const {
    if (!tables_.cosine) return i;
    return i % 2 == 0 ? i / 2 : tables_.length - (i + 1) / 2;
  }

  MILLRACE_DEVICE static Complex<T> mirror_phase(Complex<T> phase) { return phase.conjugate().times_minus_i(); }

  template <int Radix, bool Forward>
  MILLRACE_DEVICE void run(const RadixPass& pass, LineShare share) const {
    const int apart = pass.span * pitch_;
#pragma unroll 1
    for (int b = share.first; b < pass.span * pass.root_step; b += share.step) {
      const int group = __umulhi(2 * b, pass.inverse_span);
      const int j = b - group * pass.span;
      Complex<T>* const first = &point(group * pass.span * Radix + j, share.line);
      Complex<T> v[Radix];
      MILLRACE_UNROLL
      for (int r = 0; r < Radix; ++r) v[r] = first[r * apart];
      if (Forward) small_dft(v);
      if (pass.span > 1) twiddle(v, roots_[j * pass.root_step]);
      if (!Forward) small_dft(v);
      MILLRACE_UNROLL
      for (int r = 0; r < Radix; ++r) first[r * apart] = v[r];
    }
  }

  const MixedRadixTables<T>& tables_;
  Complex<T>* points_;
  int pitch_;
  Complex<T>* roots_;
  Complex<T>* phases_;
  ModePair* pairs_;
};

}  // namespace millrace
