// Tracers and inertial particles.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/terms/particle.hpp"
#include "solver/io/frame_series.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/live.hpp"

namespace millrace::test {
namespace {

const char* const steady_vortex_yaml = R"yaml(parameters: {N: 16}
domain:
  x: {range: [0, pi], cells: N}
  y: {range: [0, pi], cells: N}
fluid: {viscosity: 0}
boundaries: {x: slip, y: slip}
initial: {velocity: [sin(x)*cos(y), -cos(x)*sin(y)]}
time: {end: 8, cfl: 0.5}
)yaml";

std::vector<Particle> particles_of(Live& run) {
  const std::vector<double> numbers = run.simulation().numbers(run.setup().problem.clouds[0].state_name());
  std::vector<Particle> particles(numbers.size() / particle_size);
  std::ranges::copy(std::as_bytes(std::span(numbers)), std::as_writable_bytes(std::span(particles)).begin());
  return particles;
}

/// Of the counts in 6 x 6 bins of the box, over what chance gives. Bins that a body touches do not count.
double unevenness(Live& run) {
  const Grid& grid = run.setup().problem.grid;
  Grid bins;
  for (const Axis& axis : grid.axes) bins.axes.push_back(uniform_axis({axis.low(), axis.high()}, 6));
  std::vector<double> counts(bins.cell_count());
  for (const Particle& particle : particles_of(run)) ++counts[bins.number(bins.cell_at(particle.position))];
  if (run.plan()->solid) {
    for_each_index(grid.cells(), [&](Int3 at) {
      if (run.plan()->solid->mask.owner(Mask::centres, at) != 0)
        counts[bins.number(bins.cell_at(grid.centre(at)))] = -1;
    });
  }
  std::erase(counts, -1);
  double sum = 0;
  double squares = 0;
  for (const double count : counts) {
    sum += count;
    squares += count * count;
  }
  return squares / sum - sum / static_cast<double>(counts.size());
}

}  // namespace

TEST_CASE("A particle settles through an accelerating fluid exactly, whatever its response time",
          "[particles][device]") {
  const double tau = GENERATE(1e-9, 1e-3, 0.1, 50.0);
  Live run(make_case(
      vortex_yaml,
      {"parameters.N=8", "initial.velocity=[0, 0, 0]", "forcing.acceleration=[0.5, 0, 0]", "time={end: 1, dt: 0.05}",
       fmt::format(
           "particles.dust={{points: [[1, 2, 6]], response_time: {}, gravity: [0, 0, -9], velocity: [0, 1, 0]}}",
           tau)}));
  run.advance({});
  const Particle found = particles_of(run)[0];
  const double lag = -tau * std::expm1(-1 / tau);
  CHECK_THAT(found.position[0], WithinAbs(1 + 0.5 * (0.5 - tau * (1 - lag)), 1e-10));
  CHECK_THAT(found.position[1], WithinAbs(2 + lag, 1e-12));
  CHECK_THAT(found.position[2], WithinAbs(6 - 9 * tau * (1 - lag), 1e-10));
  CHECK_THAT(found.velocity[2], WithinRel(-9 * lag, 1e-12));
}

TEST_CASE("Tracers keep their streamlines to second order", "[particles][device]") {
  const auto drift = [](int cells) {
    Live run(make_case(steady_vortex_yaml, {fmt::format("parameters.N={}", cells), "particles.dye={count: 200}"}));
    const std::vector<Particle> first = particles_of(run);
    run.advance({});
    const auto stream = [](const Particle& one) { return std::sin(one.position[0]) * std::sin(one.position[1]); };
    double squares = 0;
    double travel = 0;
    auto before = first.begin();
    for (const Particle& particle : particles_of(run)) {
      squares += std::pow(stream(particle) - stream(*before), 2);
      travel += norm(particle.position - (before++)->position);
    }
    CHECK(travel > 100);
    return std::sqrt(squares / 200);
  };
  const double fine = drift(32);
  CHECK(fine < 1e-3);
  CHECK(std::log2(drift(16) / fine) > 1.9);
}

TEST_CASE("A uniform cloud of tracers stays uniform, and out of bodies", "[particles][device]") {
  const Settings more = GENERATE(Settings{}, Settings{"domain.y.stretch={tanh: 1.5}", "solver.precision=single"},
                                 Settings{"bodies.pin={type: cylinder, center: [0.6, 0.6], radius: 0.12}"});
  CAPTURE(more);
  Live run(make_case(cavity_yaml, Settings{"domain.x.cells=24", "domain.y.cells=24", "time={end: 6, cfl: 0.7}",
                                           "particles.dye={count: 2e4}"} +
                                      more));
  run.advance({});
  CHECK(unevenness(run) < 2);
  CHECK(run.last("dye.airborne") == 2e4);
  CHECK((more.size() != 1 || std::ranges::none_of(particles_of(run), [](const Particle& one) {
           return norm(one.position - Point{0.6, 0.6, 0}) < 0.12 - 1.5 / 24;
         })));
}

TEST_CASE("Particles bounce, stick, leave, and are released in turn", "[particles][device]") {
  const auto run_with = [](const Settings& settings) {
    auto run = std::make_unique<Live>(
        make_case(cavity_yaml, Settings{"boundaries.y_max=wall", "time={end: 1, dt: 0.01}"} + settings));
    run->advance({});
    return run;
  };
  const std::string shot = "particles.a={points: [[0.5, 0.5]], response_time: 1e12, velocity: [0.8, -0.1]}";
  const Particle bounced = particles_of(*run_with({shot}))[0];
  CHECK(norm(bounced.position - Point{0.7, 0.4, 0}) + norm(bounced.velocity - Point{-0.8, -0.1, 0}) < 1e-9);
  CHECK_THAT(particles_of(*run_with({shot, "boundaries.x=periodic"}))[0].position[0], WithinAbs(0.3, 1e-9));
  CHECK(run_with({shot, "particles.a.walls=stick", "boundaries.x=slip"})->last("a.airborne") == 1);
  CHECK(run_with({shot, "boundaries.x=null", "boundaries.x_min=wall",
                  "boundaries.x_max={type: wall, patches: {vent: {y: [0.25, 0.5], type: pressure}}}"})
            ->last("a.left") == 1);

  const auto caught =
      run_with({shot, "particles.a.walls=stick", "bodies.plate={type: box, min: [0.75, 0.2], max: [0.9, 0.8]}"});
  CHECK(caught->last("a.stuck") == 1);
  CHECK_THAT(particles_of(*caught)[0].position[0], WithinAbs(0.75, 1.0 / 16));

  const auto fed = run_with({"boundaries={x_min: {type: inflow, velocity: [2, 0]}, x_max: outflow, y: slip}",
                             "particles.a={count: 1000, within: {x: [0, 1e-6]}, release: {start: 0.2, end: 2.2}}"});
  CHECK_THAT(fed->last("a.airborne"), WithinAbs(250, 6));
  CHECK_THAT(fed->last("a.left"), WithinAbs(150, 6));
}

TEST_CASE("Particles change no bit of the flow, and resume bit for bit", "[particles][device]") {
  const unsigned seed = GENERATE(range(100U, 112U));
  CAPTURE(seed);
  Live bare(random_live_case(seed, {"solver.path=unfused"}));
  Live run(random_live_case(seed, {"solver.path=unfused", "particles.dye={count: 300, release: {end: 0.02}}",
                                   "particles.b={count: 300, response_time: 0.01, walls: stick}"}));
  Live tuned(random_live_case(seed, {"particles.dye={count: 300, release: {end: 0.02}}"}));
  run.step(6);
  Live resumed(run.setup());
  resumed.restore(run.save());
  for (Live* one : {&bare, &run, &resumed, &tuned}) one->advance({});
  CHECK(all_fields(run) == all_fields(bare));
  for (const char* name : {"particles/dye", "particles/b"})
    CHECK(resumed.simulation().numbers(name) == run.simulation().numbers(name));
  CHECK(largest_difference(tuned.simulation().numbers("particles/dye"), run.simulation().numbers("particles/dye")) <
        (seed % 5 == 1 ? 1e-3 : 1e-7));
}

TEST_CASE("A cloud that is sorted on the way ends where each of its particles would alone", "[particles][device]") {
  const Settings settings{"parameters.N=32", "time={max_steps: 70}"};
  Live large(make_case(vortex_yaml, settings + "particles.a={count: 60000, response_time: 0.1}"));
  const std::vector<Particle> starts = particles_of(large);
  std::vector<std::string> points;
  for (std::size_t i = 0; i < starts.size(); i += 3000)
    points.push_back(fmt::format("[{}]", fmt::join(starts[i].position, ", ")));
  Live small(make_case(vortex_yaml, settings + fmt::format("particles.a={{points: [{}], response_time: 0.1}}",
                                                           fmt::join(points, ", "))));
  for (Live* run : {&large, &small}) run->advance({});
  const std::vector<Particle> all = particles_of(large);
  const std::vector<Particle> few = particles_of(small);
  for (std::size_t i = 0; i < few.size(); ++i) CHECK(few[i].position == all[3000 * i].position);
}

TEST_CASE("Spectra and particles are written at their times, and a resume leaves the same files",
          "[particles][device]") {
  const Settings settings{"parameters.N=8", "particles.a={count: 50, every: 0.1}",
                          "output.spectra.E={every: 0.3, times: [0.45]}",
                          "output.checkpoints={every_steps: 3, keep: 9}"};
  const Folder whole;
  const Folder parts;
  whole.run(vortex_yaml, settings);
  parts.run(vortex_yaml, settings + "time.end=0.5");
  parts.run(vortex_yaml, settings);
  fs::remove(parts / "final.h5");
  parts.run(vortex_yaml, settings);
  CHECK(whole.count("particles/a") == 11);
  const auto last = [](const Folder& folder) {
    return Hdf5File(folder / "particles/a/000010.h5", Hdf5File::Mode::read).read("/position");
  };
  CHECK(last(whole).size() == 150);
  CHECK(last(whole) == last(parts));
  for (const char* name : {"spectra/E.csv", "particles/a.xdmf"})
    CHECK(read_text(whole / name) == read_text(parts / name));
  CHECK_THAT(read_text(whole / "spectra/E.csv"),
             says("\n0.45,1,") && says("\n0.6,1,") && says("\n1,1,") && !says("\n0.5,"));
  parts.run(vortex_yaml, {"parameters.N=8"}, {.overwrite = true});
  CHECK_FALSE((fs::exists(parts / "spectra") || fs::exists(parts / "particles")));
}

TEST_CASE("Mistakes with particles get their causes", "[particles]") {
  const auto refuses = [](const Settings& settings, const std::string& cause) {
    CHECK_THROWS_WITH(Live(make_case(cavity_yaml, settings)), says(cause));
  };
  const std::string block = "bodies.block={type: box, min: [0.2, 0.2], max: [0.8, 0.8]}";
  refuses({"particles.a={points: [[2, 0.5]]}"}, "outside");
  refuses({"particles.a={count: 9, gravity: [0, -1]}"}, "give a `response_time`");
  refuses({"particles.a={count: 9, within: {x: [2, 3]}}"}, "lies outside the box");
  refuses({"particles.a={points: [[0.5, 0.5]]}", block}, "(0.5, 0.5) lies in a body");
  refuses({"particles.a={count: 9, within: {x: [0.4, 0.6], y: [0.4, 0.6]}}", block}, "no fluid");
  refuses({"particles.a={count: 9}", block, "bodies.block.motion={translate: [t/99, 0]}"}, "do not take moving bodies");
}

}  // namespace millrace::test
