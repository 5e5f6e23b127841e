#include "tests/support/random_terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace millrace::test {
namespace {

class RandomTerms {
 public:
  RandomTerms(unsigned seed, const Problem& problem)
      : random_(seed + 1000), problem_(problem), dimensions_(problem.grid.dimensions()) {}

  Settings terms(bool with_subgrid_model) {
    constexpr auto models = std::to_array({"smagorinsky", "wale", "vreman"});
    Settings settings;
    while (settings.empty()) {
      if (pick(2) == 0) settings.push_back("forcing.acceleration=" + vector([&] { return expression(); }));
      if (pick(3) == 0) settings.push_back("forcing.drag=" + number(0.1, 2));
      if (pick(3) == 0)
        settings.push_back("forcing.rotation=" + (dimensions_ == 3 ? constant_vector() : number(-2, 2)));
      for (int d = 0; d < dimensions_; ++d) {
        if (problem_.is_periodic(d) && pick(2) == 0)
          settings.push_back(fmt::format("forcing.bulk_velocity.{}={}", axis_names[d], number(-1, 1)));
      }
      if (with_subgrid_model && pick(3) == 0) settings.push_back(std::string("turbulence.model=") + models.at(pick(3)));
      for (const char* name : {"heat", "salt"}) {
        if (pick(3) == 0) settings.push_back(fmt::format("scalars.{}={}", name, scalar()));
      }
    }
    const Point middle = problem_.grid.bounds().middle();
    if (pick(4) == 0)
      settings.push_back(
          fmt::format("output.probes.a=[{}]", fmt::join(middle.begin(), middle.begin() + dimensions_, ", ")));
    if (pick(4) == 0) settings.push_back(fmt::format("output.averages={{start: 0.003, every_steps: {}}}", 1 + pick(4)));
    return settings;
  }

  Settings patches() {
    const auto extent = [&] {
      std::string ranges;
      for (int d = 1; d < dimensions_; ++d) {
        const Axis& axis = problem_.grid.axes[d];
        const std::size_t first = pick(axis.cells() / 3);
        ranges += fmt::format("{}: [{}, {}], ", axis_names[d], axis.faces()[first],
                              axis.faces()[axis.cells() - pick(axis.cells() / 3)]);
      }
      return ranges;
    };
    const std::string inlet = extent();
    return {"boundaries.x=null",
            fmt::format("boundaries.x_min={{type: wall, patches: {{inlet: {{{}type: inflow, velocity: {}}}}}}}", inlet,
                        vector([&] { return expression(); })),
            fmt::format("boundaries.x_max={{type: slip, patches: {{outlet: {{{}type: outflow}}}}}}", extent())};
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  std::string number(double low, double high) {
    return fmt::format("{}", std::lerp(low, high, static_cast<double>(pick(1000)) / 1000));
  }

  template <class Item>
  std::string vector(const Item& item) {
    std::vector<std::string> items(dimensions_);
    std::ranges::generate(items, item);
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  std::string constant_vector() {
    return vector([&] { return number(-2, 2); });
  }

  /// A product of up to two waves, each along some of the axes and time.
  std::string expression() {
    std::string text = number(-2, 2);
    for (std::size_t factors = pick(3); factors > 0; --factors) {
      text += "*cos(" + number(0, 6);
      for (int d = 0; d < dimensions_; ++d) text += pick(2) == 0 ? " + " + number(-9, 9) + "*" + axis_names[d] : "";
      text += pick(4) == 0 ? " + 20*t)" : ")";
    }
    return '"' + text + '"';
  }

  std::string scalar() {
    std::vector<std::string> conditions;
    for (int face = 0; face < 2 * dimensions_; ++face) {
      const bool enters = problem_.faces[face].kind == FaceKind::inflow;
      if (problem_.is_periodic(axis_of(face)) || (!enters && pick(3) == 0)) continue;
      const std::string key = enters || pick(2) == 0 ? "value" : "flux";
      conditions.push_back(fmt::format("{}: {{{}: {}}}", face_names[face], key, expression()));
    }
    if (!problem_.patches.empty()) conditions.push_back(fmt::format("inlet: {{value: {}}}", expression()));
    std::string text =
        fmt::format("diffusivity: 0.015, initial: sin(3*x + 2*y), boundaries: {{{}}}", fmt::join(conditions, ", "));
    if (pick(2) == 0) text += ", source: " + expression();
    if (pick(3) != 0) text += ", reference: 0.2, buoyancy: " + constant_vector();
    return "{" + text + (pick(2) == 0 ? ", scheme: bounded}" : "}");
  }

  std::mt19937 random_;
  const Problem& problem_;
  int dimensions_;
};

}  // namespace

Settings random_terms(unsigned seed, const Problem& problem, bool with_subgrid_model) {
  return RandomTerms(seed, problem).terms(with_subgrid_model);
}

Settings random_patches(unsigned seed, const Problem& problem) { return RandomTerms(seed, problem).patches(); }

}  // namespace millrace::test
