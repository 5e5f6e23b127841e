// A run in pieces: steps, snapshots, fields that are set or lent, and batches.
#include "solver/run/batch.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/live.hpp"

namespace millrace::test {
namespace {

void write_by_name(Live& run, const std::map<std::string, std::vector<double>>& values) {
  run.fields.write({values.begin(), values.end()});
}

/// The lent array's entry with those indices, the slowest first.
void poke(Live& run, const std::string& name, const std::vector<int>& indices, double value) {
  const std::vector<FieldView> views = run.fields.lend();
  const FieldView& view = *std::ranges::find(views, name, &FieldView::name);
  Offset offset = 0;
  for (std::size_t d = 0; d < indices.size(); ++d) offset += indices[d] * view.strides[d];
  const auto rounded = static_cast<float>(value);
  Device& device = run.simulation().device();
  if (run.setup().precision == Precision::single_precision) {
    device.copy(reinterpret_cast<float*>(view.first) + offset, &rounded, sizeof rounded);
  } else {
    device.copy(reinterpret_cast<double*>(view.first) + offset, &value, sizeof value);
  }
  run.fields.take_back();
}

}  // namespace

TEST_CASE("No bit depends on how a program takes the steps, or on what it reads between them", "[live][device]") {
  const unsigned seed = GENERATE(range(0U, 20U));
  CAPTURE(seed);
  Live whole(random_live_case(seed));
  whole.advance({});
  Live pieces(whole.setup());
  for (int call = 0; pieces.stepper().status() == Status::running; ++call) {
    pieces.fields.lend();
    pieces.fields.take_back();
    pieces.field("pressure");
    pieces.fields.copy_on_device(find_frame_item(pieces.setup().problem, "pressure"));
    pieces.summary();
    pieces.step(1 + call % 3);
  }
  CHECK(whole.simulation().clock().step == 14);
  CHECK(all_fields(pieces) == all_fields(whole));
  CHECK(pieces.history().values == whole.history().values);
}

TEST_CASE("Steps that are taken one by one give the bits of a whole run", "[live][device]") {
  const unsigned seed = GENERATE(range(0U, 20U));
  CAPTURE(seed);
  Live whole(random_live_case(seed, {"output.averages=null"}));
  whole.advance({});
  Live single(whole.setup());
  while (single.stepper().status() == Status::running) single.step(1);
  CHECK(all_fields(single) == all_fields(whole));
  CHECK(single.history().values == whole.history().values);
}

TEST_CASE("A restore repeats a run bit for bit, even after a blow-up", "[live][device]") {
  const unsigned seed = GENERATE(range(20U, 40U));
  CAPTURE(seed);
  Live run(random_live_case(
      seed, {"inputs.Q=0", "forcing.acceleration=[sqrt(Q)*y, sin(x)" + std::string(seed % 3 == 0 ? ", 0]" : "]")}));
  run.step(5);
  const SavedRun saved = run.save();
  run.advance({});
  const std::vector<double> fields = all_fields(run);
  const std::vector<double> history = run.history().values;
  const std::vector<double> averages = run.save().state.averages;
  for (const double other : {9.0, -1.0}) {
    run.restore(saved);
    run.set("Q", other);
    run.step(4);
    CHECK((run.stepper().status() == Status::diverged) == (other < 0));
    run.restore(saved);
    run.advance({});
    CHECK(all_fields(run) == fields);
    CHECK(run.history().values == history);
    CHECK(run.save().state.averages == averages);
  }
}

TEST_CASE("A field that is set gives the run that starts with it", "[live][device]") {
  const unsigned seed = GENERATE(range(40U, 56U));
  CAPTURE(seed);
  const int dimensions = seed % 3 == 0 ? 3 : 2;
  const Settings settings{"solver.precision=double", "solver.tolerance=1e-12", "output.averages=null"};
  Live given(random_live_case(seed, settings));
  Live set(
      random_live_case(seed, settings + (dimensions == 3 ? "initial.velocity=[0, 0, 0]" : "initial.velocity=[0, 0]")));
  std::map<std::string, std::vector<double>> values;
  for (int c = 0; c < dimensions; ++c) values[component_names[c]] = given.field(component_names[c]);
  write_by_name(set, values);
  CHECK(largest_difference(set.field("u"), values["u"]) < 1e-8);
  for (Live* run : {&given, &set}) run->advance({.time = 0.01});
  CHECK(largest_difference(set.field("velocity"), given.field("velocity")) < 1e-6);
  CHECK(set.history()({"kinetic_energy"}, no_step)[0][0] > 0);
}

TEST_CASE("A velocity that is set is projected, and bad values change nothing", "[live][device]") {
  Live run(make_case(cavity_yaml, {"scalars.T={diffusivity: 0.01, initial: 300}"}));
  run.step(3);
  const std::vector<double> before = all_fields(run);
  CHECK_THROWS_WITH(write_by_name(run, {{"u", std::vector(17 * 12, 1.0)}, {"v", std::vector(16 * 13, HUGE_VAL)}}),
                    says("the values for v are not all finite"));
  CHECK(all_fields(run) == before);

  std::vector<double> u(std::size_t{17} * 12);
  for (std::size_t i = 0; i < u.size(); ++i) u[i] = 100 * std::sin(static_cast<double>(i));
  write_by_name(run, {{"u", u}, {"T", std::vector(16 * 12, 400.0)}});
  CHECK(run.last("max_divergence") < 1e-10);
  CHECK(run.last("max_velocity") > 10);
  CHECK(run.field("u").front() == 0);
  run.advance({});
  CHECK(run.stepper().status() == Status::finished);
  CHECK(largest_difference(run.field("T"), std::vector(16 * 12, 400.0)) < 1e-9);
  CHECK(run.summary().find("left its bounds") == std::string::npos);
}

TEST_CASE("A lent array is the run's own, whatever the order of its axes", "[live][device]") {
  const unsigned seed = GENERATE(1U, 3U, 9U, 11U, 15U, 21U);
  Live run(random_live_case(seed));
  const Int3 cells = run.setup().problem.grid.cells();
  const bool is_3d = run.setup().problem.grid.dimensions() == 3;
  poke(run, "v", is_3d ? std::vector{4, 3, 2} : std::vector{3, 2}, 64);
  CHECK(run.field("v")[((is_3d ? 4 : 0) * (cells[1] + 1) + 3) * cells[0] + 2] == 64);
  CHECK(run.simulation().clock().cfl_rate > 64 / run.setup().problem.grid.axes[1].length());
  CHECK_THROWS_WITH(poke(run, "u", is_3d ? std::vector{4, 3, 2} : std::vector{3, 2}, std::nan("")), says("not finite"));
}

TEST_CASE("The force array does what the same acceleration does", "[live][device]") {
  const Settings more = GENERATE(Settings{}, Settings{"solver.advection=upwind"}, Settings{"turbulence.walls=modelled"},
                                 Settings{"time.diffusion=implicit"}, Settings{"boundaries.x={type: pressure}"},
                                 Settings{"boundaries.x=periodic", "turbulence.model=vreman"},
                                 Settings{"bodies.disc={type: cylinder, center: [0.5, 0.5], radius: 0.2}"});
  CAPTURE(more);
  const Settings settings = more + "time={dt: 0.01, end: 0.2}";
  Live given(make_case(cavity_yaml, settings + "forcing.acceleration=[3*y^2, 0]"));
  Live written(make_case(cavity_yaml, settings + "forcing.array=true"));
  std::vector<double> force;
  for_each_index({17, 12, 1}, [&](Int3 at) { force.push_back(3 * std::pow((at[1] + 0.5) / 12, 2)); });
  write_by_name(written, {{"force_x", force}, {"u", written.field("u")}});
  written.step(10);
  const SavedRun saved = written.save();
  Live resumed(written.setup());
  resumed.restore(saved);
  for (Live* run : {&given, &written, &resumed}) run->advance({});
  CHECK(largest_difference(written.field("velocity"), given.field("velocity")) < 1e-6);
  CHECK(all_fields(resumed) == all_fields(written));
}

TEST_CASE("Each member of a batch gives its own bits, and one that diverges ends only itself", "[live][device]") {
  const Case setup = make_case(cavity_yaml, {"inputs.U=1", "boundaries.y_max.velocity.0=sqrt(U)", "time.end=9",
                                             "output.history.every_steps=3", "output.fields.every=0.1"});
  Batch batch(setup, steered(), 3, [] {});
  const SavedRun start = batch.member(0).save();
  const std::vector<double> speeds{0.25, -1, 1};
  batch.set_input("U", speeds);
  std::vector<double> means;
  for (int action = 0; action < 7; ++action) means = batch.advance(0.1, {"time", "kinetic_energy"});
  CHECK_THAT(means[0], WithinRel(0.65, 1e-12));
  CHECK((std::isnan(means[2]) && means[5] > 2 * means[1]));
  CHECK(batch.member(1).stepper().status() == Status::diverged);

  batch.restore(start, {false, true, false});
  batch.advance(0.7, {});
  Live alone(setup);
  alone.advance({.time = 0.7});
  CHECK(all_fields(batch.member(1)) == all_fields(alone));
  CHECK(batch.last({"kinetic_energy"})[1] == alone.last("kinetic_energy"));
  alone.advance({.time = 1.4});
  CHECK(all_fields(batch.member(2)) == all_fields(alone));
  CHECK_THROWS_WITH(batch.restore(Live(make_case(cavity_yaml)).save(), {true, true, true}), says("differs in inputs"));
}

}  // namespace millrace::test
