// Millrace removes only what it wrote, never an input, and never pairs old results with a new case.
#include "tests/support/folders.hpp"

#include <fmt/format.h>

#include <regex>

#include "solver/case/text.hpp"
#include "solver/io/history_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/meshes.hpp"

namespace millrace::test {
namespace {

const std::string run =
    "run cavity.yaml --device cpu --output o --set output.picture=false --set output.history.every_steps=2 ";
const std::string sweep = "sweep cavity.yaml --device cpu --output o ";

std::map<fs::path, std::string> contents(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[entry.path()] = read_text(entry.path());
  }
  return files;
}

void succeed(const Shell& millrace, const std::string& arguments) {
  const Outcome outcome = millrace(arguments);
  CAPTURE(arguments, outcome.err);
  REQUIRE(outcome.code == 0);
}

/// With exit 2, and no file changed.
void check_refused(const Shell& millrace, const std::string& arguments, const std::string& cause) {
  const auto before = contents(millrace / "");
  const Outcome outcome = millrace(arguments);
  CAPTURE(arguments);
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, says(cause));
  CHECK((contents(millrace / "") == before));
}

}  // namespace

TEST_CASE("A sweep gives old results no new labels", "[app]") {
  const Shell millrace;
  const auto [key, first, second] =
      GENERATE(table<std::string, std::string, std::string>({{"initial.noise.seed", "1..2", "7..8"},
                                                             {"time.dt", "0.01,0.02", "0.02,0.01"},
                                                             {"time.end", "0.4,0.5", "0.2,0.3"}}));
  const std::string command = sweep + "--set initial.noise.amplitude=0.1 --vary " + key + "=";
  succeed(millrace, command + first);
  check_refused(millrace, command + second, key.substr(0, 7));
  succeed(millrace, command + first);
  if (key == "time.end") succeed(millrace, command + "0.6,0.7");
}

TEST_CASE("A finished run says where it differs from what is asked", "[app]") {
  const Shell millrace;
  succeed(millrace, "run cavity.yaml --device cpu --output start");
  write_text(millrace / "part.stl", binary_stl(cube_mesh({{0.3, 0.3, -1}, {0.6, 0.6, 1}})));
  const std::string command =
      run + "--set initial.from=start/final.h5 --set 'bodies.part={type: mesh, file: part.stl}' ";
  succeed(millrace, command);
  CHECK_THAT(millrace(command).err, !says("differs") && !says("changed"));
  CHECK_THAT(millrace(command + "--set time.dt=0.01").err, says("differs in time.dt"));
  CHECK_THAT(millrace(command + "--set time.end=0.5").err, says("differs in time.end"));
  write_text(millrace / "part.stl", binary_stl(cube_mesh({{0.301, 0.3, -1}, {0.6, 0.6, 1}})));
  CHECK_THAT(millrace(command).err, says("bodies.part.file") && says("has changed"));
  succeed(millrace, "run cavity.yaml --device cpu --output start --set time.end=1.1");
  CHECK_THAT(millrace(command).err, says("initial.from") && says("has changed"));
}

TEST_CASE("A history that a spreadsheet has saved goes on, or is left alone", "[app]") {
  const Shell millrace;
  succeed(millrace, replaced(run, "--output o", "--output whole") + "--set time.dt=0.02 --set time.end=2");
  succeed(millrace, run + "--set time.dt=0.02");
  std::string text = read_text(millrace / "o/history.csv");
  const unsigned form = GENERATE(range(1U, 32U));
  if ((form & 1) != 0) text = replaced(replaced(text, ",", ";"), ".", ",");
  if ((form & 1) != 0) text = std::regex_replace(text, std::regex("([a-z]),([a-z])"), "$1.$2");
  if ((form & 2) != 0) text = std::regex_replace(text, std::regex((form & 1) != 0 ? "[^;\n]+" : "[^,\n]+"), "\"$&\"");
  if ((form & 4) != 0) text.pop_back();
  if ((form & 8) != 0) text = replaced(text, "\n", "\r\n");
  if ((form & 16) != 0) text.insert(0, "\ufeff");
  CAPTURE(form);
  write_text(millrace / "o/history.csv", text);
  succeed(millrace, run + "--set time.dt=0.02 --set time.end=2");
  const std::vector<std::string> names = history_header(millrace / "whole/history.csv");
  CHECK(history_header(millrace / "o/history.csv") == names);
  const auto rows = read_history(millrace / "o/history.csv", {"step", "kinetic_energy"});
  CHECK(rows == read_history(millrace / "whole/history.csv", {"step", "kinetic_energy"}));
  if (form > 1) return;
  write_text(millrace / "o/history.csv", "remark;step;time\nfine;0;0\n");
  check_refused(millrace, run + "--set time.end=3", "history.csv");
}

TEST_CASE("Results outlive the loss of their last state", "[app]") {
  const Shell millrace;
  succeed(millrace, run);
  fs::rename(millrace / "o/final.h5", millrace / "kept.h5");
  check_refused(millrace, run + "--set fluid.viscosity=0.02", "fluid.viscosity");
}

TEST_CASE("Whatever is done to a folder at random, the user's own files stay", "[app]") {
  const Shell millrace;
  std::mt19937 random(GENERATE(range(0U, 6U)));
  const std::string command =
      run + "--set 'output.checkpoints={every_steps: 5, keep: 1}' --set output.fields.every=0.25 ";
  succeed(millrace, command);
  std::map<fs::path, std::string> own;
  double end = 1;
  for (int turn = 0; turn < 6; ++turn) {
    constexpr auto names =
        std::to_array({"fields/20240101.h5", "fields/240101.h5", "checkpoints/20241224.h5", "checkpoints/241224.h5",
                       "bodies/pin.h5", "fields/20240102.vtr", "slices/a/20240101.h5"});
    const fs::path file = millrace / "o" / names.at(random() % names.size());
    make_directories(file.parent_path());
    write_text(file, own[file] = random() % 2 == 0 ? "notes" : read_text(millrace / "o/final.h5"));
    const bool starts_again = random() % 2 == 0;
    end = starts_again ? 0.5 : end + 0.5;
    succeed(millrace, command + fmt::format("--set time.end={} {}", end, starts_again ? "--overwrite" : ""));
    for (const auto& [path, bytes] : own) CHECK((fs::exists(path) && read_text(path) == bytes));
    CHECK(read_history(millrace / "o/history.csv", {"time"})[0].back() == end);
  }
  make_directories(millrace / "o/bodies");
  write_text(millrace / "o/bodies/pin.h5", "notes");
  check_refused(millrace, command + "--overwrite --set 'bodies.pin={type: sphere, center: [0.5, 0.5], radius: 0.2}'",
                "pin.h5");
}

TEST_CASE("No output replaces an input", "[app]") {
  const Shell millrace;
  succeed(millrace, sweep + "--vary time.end=0.1,0.2");
  check_refused(millrace, sweep + "--vary time.end=0.1 --overwrite --set initial.from=o/000001/final.h5",
                "initial.from");
  check_refused(millrace,
                "run cavity.yaml --device cpu --output o/000001 --overwrite --set initial.from=o/000001/final.h5",
                "initial.from");
  check_refused(millrace, "compare o/000000/final.h5 o/000001/final.h5 --diff o/000001/final.h5", "being compared");
  check_refused(millrace, "compare o/000000/final.h5 o/000001/final.h5 --diff cavity.yaml", "cavity.yaml");
  const std::string verify = "verify cavity.yaml --device cpu --set 'checks=[{fields: o/000000/final.h5, atol: 1}]' ";
  check_refused(millrace, verify + "--junit cavity.yaml", "cavity.yaml");
  check_refused(millrace, verify + "--update --set initial.from=o/000000/final.h5", "initial.from");

  succeed(millrace, "run o/000000/case.yaml --device cpu --output o/000000 --set time.end=0.3");
  append_text(millrace / "o/000000/case.yaml", "# a remark\n");
  check_refused(millrace, "run o/000000/case.yaml --device cpu --output o/000000 --set time.end=0.4", "edited");
}

TEST_CASE("After a continuation that diverged, the first command restores its own results", "[app]") {
  const Shell millrace;
  succeed(millrace, run);
  const std::string history = read_text(millrace / "o/history.csv");
  REQUIRE(millrace(run + "--set 'time={end: 100, dt: 1}' --set 'output.averages={}'").code == 3);
  succeed(millrace, run);
  CHECK(read_text(millrace / "o/history.csv") == history);
  CHECK_THAT(read_text(millrace / "o/summary.json"), says("finished"));
  CHECK((!fs::exists(millrace / "o/diverged.h5") && !fs::exists(millrace / "o/averages.h5")));
}

TEST_CASE("A sweep's table may have remarks, and its labels are no formulas", "[app]") {
  const Shell millrace;
  write_text(millrace / "table.csv",
             "Who ran it?,time.end,description,Notes (rev. 2)\nme,0.1,=1+1,\nyou,0.2,-2,\"slow, but fine\"\n");
  const Outcome outcome = millrace(sweep + "--table table.csv");
  CHECK_THAT(outcome.err, says("taken for remarks: Who ran it?, Notes (rev. 2)"));
  CHECK_THAT(read_text(millrace / "o/sweep.csv"), says("000000,0.1,'=1+1,finished") && says("000001,0.2,-2,finished"));
  write_text(millrace / "table.csv", "time.end,flud.viscosity\n0.1,1\n");
  check_refused(millrace, sweep + "--table table.csv --overwrite", "flud");
}

}  // namespace millrace::test
