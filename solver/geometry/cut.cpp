// Lays a body over the grid, one grid line at a time. Each rank takes a share of the layers, and they pool the results.
#include <exception>

#include "solver/geometry/body_geometry.hpp"

namespace millrace {
namespace {

class Cutter {
 public:
  Cutter(BodyGeometry& solid, int body, const Ranks& ranks)
      : solid_(solid),
        mask_(solid.mask),
        body_(body),
        ranks_(ranks),
        last_axis_(mask_.dimensions() - 1),
        layers_(mask_.grid().cells()[last_axis_], ranks.rank, ranks.count) {}

  /// Cuts all lines along `axis` through the points of component c. Those through its own points serve the centres too.
  void cut_lines(int c, int axis, int threads) {
    Int3 extent = mask_.grid().cells() + along(c, -mask_.first(c, c));
    extent[axis] = 1;
    std::vector<Int3> lines;
    for_each_index(extent, [&](Int3 at) {
      const Int3 line = at + along(c, c == axis ? 0 : mask_.first(c, c));
      if (axis == last_axis_ || is_own(line)) lines.push_back(line);
    });
    std::vector<Spans> spans(lines.size());
    std::vector<std::exception_ptr> errors(lines.size());
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads)
    for (std::size_t i = 0; i < lines.size(); ++i) {
      try {
        spans[i] = solid_.bodies[body_].solid(axis, mask_.position(c, lines[i]));
      } catch (...) {
        errors[i] = std::current_exception();
      }
    }
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (errors[i]) std::rethrow_exception(errors[i]);
      for (const Interval& span : with_images(spans[i], axis)) {
        seen_ = true;
        const bool covers_face = cut_span(c, axis, lines[i], span);
        if (c != axis) continue;
        cut_span(Mask::centres, axis, lines[i], span);
        if (!covers_face) note_thin_part(axis, lines[i], span);
      }
    }
  }

  /// Only runs and lists cross between the ranks, and those grow with the surface.
  void pool() {
    seen_ = ranks_.any(seen_);
    thin_ = ranks_.join(std::move(thin_));
    for (const WallLink& link : ranks_.join(std::move(links_)))
      (link.face.c == Mask::centres ? solid_.centre_links : solid_.links).push_back(link);
    if (ranks_.count == 1) return;
    for (const PlacedRun& run : ranks_.join(mask_.runs_of(owner()))) mask_.claim(run);
  }

  /// A part that lies between two faces would let fluid through, so the faces whose pressure links it crosses close.
  void close_thin_parts() {
    std::erase_if(thin_, [&](FaceIndex face) { return mask_.owner(face.c, face.at) != 0; });
    for (const FaceIndex& face : thin_) {
      if (!is_beside_solid(face)) solid_.findings[body_].thin.add(mask_.position(face.c, face.at));
    }
    for (const FaceIndex& face : thin_) mask_.claim(face.c, face.at, owner());
  }

  bool is_seen() const { return seen_; }

 private:
  /// Along a periodic axis, spans end at the box, and repeat on both sides of it.
  Spans with_images(const Spans& spans, int axis) const {
    if (!mask_.is_periodic(axis)) return spans;
    const Axis& line = mask_.grid().axes[axis];
    Spans result;
    for (const double shift : {-line.length(), 0.0, line.length()}) {
      for (const Interval& span : spans) {
        const bool joins = std::isinf(span.low) && std::isinf(spans.back().high) && !result.empty();
        if (!joins) result.push_back({std::max(span.low, line.low()) + shift, 0});
        result.back().high = std::min(span.high, line.high()) + shift;
      }
    }
    return result;
  }

  Owner owner() const { return static_cast<Owner>(body_ + 1); }

  bool is_own(Int3 at) const {
    const int layer = std::max(0, at[last_axis_]) - layers_.first;
    return layer >= 0 && layer < layers_.count;
  }

  void mark(int c, int axis, Int3 first, int count) {
    if (axis == 0) return mask_.claim(c, first, owner(), count);
    for (int i = 0; i < count; ++i) {
      if (is_own(first + along(axis, i))) mask_.claim(c, first + along(axis, i), owner());
    }
  }

  /// Returns whether the span covers a point.
  bool cut_span(int c, int axis, Int3 line, Interval span) {
    const Axis& cells = mask_.grid().axes[axis];
    const auto place = [&](int i) { return mask_.coordinate(c, axis, i); };
    const auto margin = [&](int i) { return surface_margin * mask_.width(axis, i); };
    const int first = mask_.first(c, axis);
    int i = std::max(first, cells.cell_at(span.low) - 2);
    while (i < cells.cells() && place(i) + margin(i) < span.low) ++i;
    const int start = i;
    i = std::max(i, cells.cell_at(span.high) - 2);
    while (i < cells.cells() && place(i) - margin(i) <= span.high) ++i;
    if (i > start) mark(c, axis, line + along(axis, start), i - start);

    const auto link = [&](int from, int side, double end) {
      if ((c == Mask::centres && !solid_.links_centres) || from < first || from >= cells.cells()) return;
      const double gap = mask_.gap(c, axis, from, side);
      const double distance = side * (end - place(from));
      const Int3 at = line + along(axis, from);
      if (distance > gap + 2 * margin(from + side) || !is_own(at)) return;
      links_.push_back({{c, at}, axis, side, std::min(distance, gap), body_});
    };
    link(start - 1, 1, span.low);
    link(i, -1, span.high);
    return i > start;
  }

  void note_thin_part(int axis, Int3 line, Interval span) {
    const Axis& cells = mask_.grid().axes[axis];
    const int cell = cells.cell_at(span.high);
    if (span.low < cells.low() || span.high > cells.high()) return;
    const double margin = surface_margin * cells.width(cell);
    const auto note = [&](Int3 at) {
      if (is_own(at)) thin_.push_back({axis, at});
    };
    if (span.low - margin <= cells.centre(cell)) note(mask_.wrap(line + along(axis, cell - 1)));
    if (span.high + margin >= cells.centre(cell)) note(line + along(axis, cell));
  }

  /// If so, the line only clipped a corner or a curve of a thick part.
  bool is_beside_solid(FaceIndex face) const {
    bool found = false;
    for_each_index({3, 3, mask_.dimensions() == 3 ? 3 : 1}, [&](Int3 shift) {
      const Int3 at = face.at + shift + Int3{-1, -1, mask_.dimensions() == 3 ? -1 : 0};
      found |= mask_.exists(face.c, at) && mask_.owner(face.c, at) != 0;
    });
    return found;
  }

  BodyGeometry& solid_;
  Mask& mask_;
  int body_;
  const Ranks& ranks_;
  int last_axis_;
  Share layers_;
  std::vector<WallLink> links_;
  std::vector<FaceIndex> thin_;
  bool seen_ = false;
};

}  // namespace

bool cut_body(BodyGeometry& solid, int body, const Laying& laying) {
  Cutter cutter(solid, body, *laying.ranks);
  for (int c = 0; c < solid.mask.dimensions(); ++c) {
    for (int axis = 0; axis < solid.mask.dimensions(); ++axis) cutter.cut_lines(c, axis, laying.threads);
  }
  cutter.pool();
  cutter.close_thin_parts();
  return cutter.is_seen();
}

}  // namespace millrace
