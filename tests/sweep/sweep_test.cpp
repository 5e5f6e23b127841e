#include "solver/sweep/sweep.hpp"

#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {
namespace {

std::vector<std::string> column(const fs::path& folder, const std::string& name) {
  const TextTable table = read_text_table(folder / "sweep.csv");
  const std::size_t place = std::ranges::find(table.names, name) - table.names.begin();
  std::vector<std::string> cells;
  cells.reserve(table.rows.size());
  for (const Settings& row : table.rows) cells.push_back(row.at(place));
  return cells;
}

Members cavities(const Settings& varied, const fs::path& table = {}) {
  return {cavity_yaml, "cavity.yaml", {}, varied, table};
}

}  // namespace

TEST_CASE("Values split outside brackets and quotes, and the last key varies fastest", "[sweep]") {
  const Members members =
      cavities({"initial.velocity=[0, 0], [\"min(x, y)\", 1]", "description='a, b', it's, c", "time.max_steps=1..3,7"});
  REQUIRE(members.size() == 24);
  CHECK(members.values(3) == Settings{"[0, 0]", "'a, b'", "7"});
  CHECK(members.values(17) == Settings{"[\"min(x, y)\", 1]", "it's", "2"});
  CHECK(members.load(17).output.directory == "out/cavity/000017");
  CHECK(members.load(17).time.max_steps == 2);

  for (const auto& [varied, message] :
       std::vector<std::pair<Settings, std::string>>{{{}, "--vary or --table"},
                                                     {{"time.end"}, "KEY=a,b,c"},
                                                     {{"time.end=1,,2"}, "empty"},
                                                     {{"time.end=3..1"}, "upwards"},
                                                     {{"time.end=0.1..0.5"}, "whole"},
                                                     {{"time.end=1", "time.end=2"}, "twice"},
                                                     {{"time.end=1..2000", "time.cfl=1..2000"}, "at most"},
                                                     {{"time.end=1..999999999999"}, "at most"},
                                                     {{"output.directory=a,b"}, "cannot vary"},
                                                     {{"time.ned=1"}, "did you mean 'end'"}}) {
    CHECK_THROWS_WITH(cavities(varied), says(message));
  }
}

TEST_CASE("A table of members may come from a spreadsheet", "[sweep]") {
  const Folder folder;
  for (const char* text : {"time.end,initial.velocity\n0.5,\"[1, 0]\"\n2,[0, 1]\n",
                           "\xEF\xBB\xBFMy study;\r\ntime.end;initial.velocity\r\n0,5;[1, 0]\r\n;\r\n2;[0, 1]\r\n",
                           "# two\ntime.end\tinitial.velocity\n0.5\t[1, 0]\n2\t[0, 1]",
                           "time.end  initial.velocity\n0.5 [1, 0]\n2   [0, 1]\n"}) {
    write_text(folder / "table.csv", text);
    const Members members = cavities({"time.cfl=1,0.5"}, folder / "table.csv");
    REQUIRE(members.size() == 4);
    CHECK(members.values(1) == Settings{"0.5", "[1, 0]", "0.5"});
    CHECK(members.values(2) == Settings{"2", "[0, 1]", "1"});
  }
  for (const char* text : {"time.end,time.cfl\n1,1\n2\n", "time.end,time.cfl\n1,1\n0,5,1\n"}) {
    write_text(folder / "table.csv", text);
    CHECK_THROWS_WITH(cavities({}, folder / "table.csv"), says("table.csv:3"));
  }
}

TEST_CASE("Each member equals its case run alone, bit for bit, in a place that is reused", "[sweep][device]") {
  const std::string pin =
      "bodies.pin={type: sphere, center: [0.5, 0.5], radius: 0.2, reference: {velocity: 1, area: 1}}";
  const auto [settings, varied, shapes] = GENERATE_COPY(table<Settings, Settings, int>(
      {{{"domain.x.cells=32"}, {"fluid.viscosity=0.01,0.02,0.003", "domain.y.cells=20,33", "time.end=1,2"}, 1},
       {{pin}, {"bodies.pin.radius=0.1,0.15,0.22", "domain.x.cells=20,24", "time.end=0.5,1"}, 1},
       {{"initial.noise={amplitude: 0.1}", "output.averages={}", "scalars.c={diffusivity: 0.01, initial: x}"},
        {"initial.noise.seed=1..2", "solver.precision=single,double", "time.diffusion=explicit,implicit",
         "domain.x.cells=16,600"},
        16}}));
  CAPTURE(varied);
  const Folder folder;
  const Members members(cavity_yaml, "test.yaml", {settings + "time.max_steps=60", folder / ""}, varied, {});
  const SweepResult result = run_sweep(members, {.run = {.machine = test_machine()}, .places = 3});
  REQUIRE(result.finished == members.size());
  CHECK(result.instantiations <= (on_gpu() ? 3 * shapes : 0));
  for (std::size_t member = 0; member < members.size(); ++member) {
    const Folder alone;
    const RunResult own = alone.run(members.load(member).yaml, {});
    check_same_run(folder / Members::name(member), alone / "");
    CHECK(column(folder / "", "steps")[member] == std::to_string(own.clock.step));
    CHECK(std::stod(column(folder / "", "kinetic_energy")[member]) ==
          read_table(alone / "history.csv").column("kinetic_energy").back());
    if (settings[0] != pin) continue;
    CHECK(std::stod(column(folder / "", "pin.cd.mean")[member]) ==
          nlohmann::json::parse(read_text(alone / "summary.json"))["bodies"]["pin"]["cd"]["mean"].get<double>());
  }
}

TEST_CASE("A bad member stops a sweep before it starts, and one that diverges ends only itself", "[sweep][device]") {
  const Shell millrace;
  const Outcome refused = millrace(
      "sweep cavity.yaml --set 'bodies.pin={type: sphere, center: [0.5, 0.5], radius: 0.2}' "
      "--vary bodies.pin.radius=0.2,9,-1" +
      device_option());
  CHECK(refused.code == 2);
  CHECK_THAT(refused.err, says("member 000001 (bodies.pin.radius=9)") && says("member 000002"));
  CHECK_FALSE(fs::exists(millrace / "out"));

  const std::string command = "sweep cavity.yaml --set time.end=20" + device_option();
  const Outcome outcome = millrace(command + " --vary time.dt=0.02,0.5,0.04");
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, says("member 000001 (time.dt=0.5): the solution diverged"));
  CHECK(column(millrace / "out/cavity", "status") == Settings{"finished", "diverged", "finished"});
  CHECK(column(millrace / "out/cavity", "directory") == Settings{"000000", "000001", "000002"});

  CHECK_THAT(millrace(command + " --vary fluid.viscosity=0.01,0.02").err,
             says("000001 holds a run that differs in fluid.viscosity"));
  CHECK(millrace(command + " --vary fluid.viscosity=0.01,0.02 --overwrite").code == 0);
  CHECK_FALSE(fs::exists(millrace / "out/cavity/000002"));
}

TEST_CASE("The same command resumes a sweep, and skips what is finished", "[sweep][device]") {
  const Shell millrace;
  const std::string command =
      "sweep cavity.yaml --set time.end=400 --set output.checkpoints.every=100 --vary "
      "boundaries.y_max.velocity.0=1,1.1,1.2,1.3,1.4,1.5,1.6,1.7 --jobs 2" +
      device_option();
  REQUIRE(millrace(command + " --output whole").code == 0);
  for (const auto& [signal, file] :
       {std::pair(SIGTERM, "000000/summary.json"), std::pair(SIGKILL, "000004/history.csv")}) {
    Process process = millrace.start(command);
    process.wait_until([&, name = file] { return fs::exists(millrace / "out/cavity" / name); });
    process.signal(signal);
    REQUIRE(process.wait().code == (signal == SIGTERM ? 5 : -SIGKILL));
    CHECK(column(millrace / "out/cavity", "status").back() == "pending");
  }
  const auto written = fs::last_write_time(millrace / "out/cavity/000000/final.h5");
  CHECK(millrace(command).code == 0);
  CHECK(fs::last_write_time(millrace / "out/cavity/000000/final.h5") == written);
  CHECK(read_text(millrace / "out/cavity/sweep.csv") == read_text(millrace / "whole/sweep.csv"));
  for (std::size_t member = 0; member < 8; ++member)
    check_same_run(millrace / "out/cavity" / Members::name(member), millrace / "whole" / Members::name(member));
}

TEST_CASE("A thousand members need no more memory or open files than a hundred", "[sweep][device]") {
  const Shell millrace;
  Process process = millrace.start(
      "sweep cavity.yaml --set 'time={max_steps: 2}' --set initial.noise.amplitude=0.1 "
      "--vary initial.noise.seed=1..1000 --jobs 4" +
          device_option(),
      "ulimit -n 128 &&");
  const auto peak_at = [&](const char* member) {
    process.wait_until([&] { return fs::exists(millrace / "out/cavity" / member); });
    return process.status_bytes("VmHWM");
  };
  const double early = peak_at("000100");
  CHECK(peak_at("000950") < early + 1e7);
  CHECK(process.wait().code == 0);
  CHECK(column(millrace / "out/cavity", "status") == Settings(1000, "max_steps"));
}

}  // namespace millrace::test
