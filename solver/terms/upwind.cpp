// Upwind-biased advection. Its dissipation is of third order in space, so it is found only once a step.
#include "kernels/terms/upwind.hpp"

#include "solver/runtime/halos.hpp"
#include "solver/runtime/record.hpp"
#include "solver/step/lists.hpp"
#include "solver/terms/term.hpp"

namespace millrace {
namespace {

/// A bit for each of the solver's components whose high face is whole and obeys the momentum equation.
class WholeFaces {
 public:
  WholeFaces(const Plan& plan, const Layout& layout) : problem_(plan.oriented), layout_(layout) {
    if (plan.solid == nullptr) return;
    const Renumbering to_solver{plan.order, layout};
    const int layers = problem_.grid.axes.back().cells();
    cut_.resize(problem_.grid.cell_count() / layers * (layout.is_divided() ? layout.layers + 2 * rim : layers));
    const auto mark = [&](FaceIndex face, int /*owner or aperture*/) {
      if (face.at[face.c] < 0) return;
      if (const std::size_t i = number(to_solver.cell(face.at)); i < cut_.size())
        cut_[i] |= 1 << to_solver.axis(face.c);
    };
    plan.solid->mask.for_each_solid_face(mark);
    for (const auto& [face, aperture] : plan.solid->cut_faces) mark(face, aperture);
  }

  unsigned operator()(Int3 at) const {
    unsigned bits = 7;
    for (int d = 0; d < problem_.grid.dimensions(); ++d) {
      if (at[d] >= 0 && at[d] < layout_.cells[d] - 1) continue;
      if (problem_.is_periodic(d)) {
        at[d] = (at[d] + layout_.cells[d]) % layout_.cells[d];
      } else if (at[d] == layout_.cells[d] - 1) {
        bits &= ~(1U << d);
      } else {
        return 0;
      }
    }
    return cut_.empty() ? bits : bits & ~cut_[number(at)];
  }

 private:
  static constexpr int rim = 2;

  /// From the first layer that this rank reads.
  std::size_t number(Int3 at) const {
    const int d = layout_.divided_axis;
    if (layout_.is_divided()) at[d] = (at[d] - layout_.first_layer + rim + layout_.cells[d]) % layout_.cells[d];
    return problem_.grid.number(at);
  }

  const Problem& problem_;
  const Layout& layout_;
  std::vector<std::uint8_t> cut_;
};

std::vector<UpwindReach> find_reach(const Plan& plan, const Layout& layout) {
  const WholeFaces whole(plan, layout);
  std::vector<UpwindReach> reach(layout.size);
  for_each_in(layout.own(), [&](Int3 at) {
    std::uint32_t& bits = reach[layout.origin + layout(at)].bits;
    for (int d = 0; d < plan.oriented.grid.dimensions(); ++d) {
      std::array<unsigned, 5> line{};
      for (int i = 0; i < 5; ++i) line[i] = whole(at + along(d, i - 2));
      for (int i = 0; i < 3; ++i) bits |= (line[i] & line[i + 1] & line[i + 2]) << UpwindReach::bit(0, d, i - 1);
    }
  });
  return reach;
}

template <class T, int Dim>
class Upwinding final : public Term<T, Dim> {
 public:
  explicit Upwinding(Context<T, Dim>& c)
      : Term<T, Dim>(c, "upwinding"),
        reach_(c.device.template upload_made<UpwindReach>(c.fields.cells().size, c.fields.cells().origin,
                                                          [&] { return find_reach(c.plan, c.fields.cells()); })) {}

  int words_moved() const override { return Dim - 1; }

  void begin_step(Program& program) const override {
    const Fields<T>& f = this->fields();
    exchange_halos(program, f.geometry, f.velocity[0], {Dim, 2, 2});
    for_each(program, "upwinding", f.cells(), FindUpwindForce<T, Dim>{f.geometry, reach_, f.velocity, f.stored_force});
  }

  bool can_fuse() const override { return true; }
  void join_fused(FusedTerms<T>& terms, Moment /*moment*/) const override { terms.words_moved += words_moved(); }

 private:
  const UpwindReach* reach_;
};

}  // namespace

template <class T, int Dim>
TermPointer<T, Dim> make_upwinding(Context<T, Dim>& context) {
  return context.problem.is_upwind() ? std::make_unique<Upwinding<T, Dim>>(context) : nullptr;
}

MILLRACE_TERM(make_upwinding);

}  // namespace millrace
