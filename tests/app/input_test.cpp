// Files as people save them, and files that no one should save, through the real program.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "solver/case/text.hpp"
#include "solver/io/frame.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {
namespace {

/// Of ASCII text.
std::string as_utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += replaced(text, "@", std::to_string(i));
  return result;
}

std::string cavity_with(std::string_view from, std::string_view to) { return replaced(cavity_yaml, from, to); }

}  // namespace

TEST_CASE("A case gives the same result however it was saved", "[input]") {
  const Shell millrace;
  REQUIRE(millrace("run cavity.yaml --output clean").code == 0);
  const std::string clean = cavity_yaml;
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, as_utf16(clean, false), as_utf16(cavity_with("\n", "\r\n"), true),
        cavity_with("\n", "\r\n"), cavity_with("\n  ", "\n\t"), cavity_with(": ", ":\t"),
        "# d\xE9"
        "bit\n" +
            clean,
        replaced(replaced(cavity_with("wall", "WALL"), "fluid", "Fluid"), "y_max", "Y_Max"),
        replaced(cavity_with("16", "1.6e1"), "12", "012"), cavity_with("1/100", "1d-2"), cavity_with("1/100", "1.D-2"),
        replaced(cavity_with("x: {range", "x: &axis {range"), "y: {range: [0, 1],", "y: {<<: *axis,")}) {
    CAPTURE(text);
    write_text(millrace / "caf\xC3\xA9 run.yaml", text);
    const Outcome outcome = millrace("run 'caf\xC3\xA9 run.yaml' --overwrite", "LC_ALL=de_DE.UTF-8");
    CAPTURE(outcome.err);
    REQUIRE(outcome.code == 0);
    CHECK(read_text(millrace / "out/caf\xC3\xA9 run/history.csv") == read_text(millrace / "clean/history.csv"));
  }
}

TEST_CASE("A table gives the same points however it was saved", "[input]") {
  const Shell millrace;
  REQUIRE(millrace("run cavity.yaml --output run").code == 0);
  const auto sample = [&](const std::string& text) {
    write_text(millrace / "points.csv", text);
    return millrace("sample run/final.h5 --points points.csv");
  };
  const std::string clean = "x,y\n0.25,0.5\n0.75,0.1\n";
  const std::string expected = sample(clean).out;
  REQUIRE_THAT(expected, says("\n0.75,0.1,"));
  for (const std::string& text : std::vector<std::string>{
           as_utf16(clean, false), "\xEF\xBB\xBFx,y\r\n0.25,0.5\r\n0.75,0.1", "x;y\n0,25;0,5\n;\n0,75;0,1\n",
           "x\ty\n0,25\t0,5\n0,75\t0,1\n", "  x   y\n 0.25  0.5\n\n 0.75  1d-1\n", "Y,X\n0.5,0.25\n0.1,0.75\n",
           "Points along the wall\n# measured\nx [m],y [m],note\n0.25,0.5,left\n0.75,0.1,right\n",
           "\"x\",\"y\"\n\"0,25\",\"0,5\"\n\"0,75\",\"0,1\"\n", "0.25 0.5\n0.75 0.1\n"}) {
    CAPTURE(text);
    CHECK(sample(text).out == expected);
  }
  for (const char* text : {"x,y\n0,25,0,5\n", "x,y\n0.25,\n", "x,y\n0.25,#DIV/0!\n", "x,y\n0.25,nan\n"}) {
    const Outcome refused = sample(text);
    CHECK(refused.code == 2);
    CHECK_THAT(refused.err, says("points.csv:2"));
  }
}

TEST_CASE("One file's eight mistakes are reported together", "[input]") {
  const Shell millrace;
  write_text(millrace / "bad.yaml", R"(domain:
  x: {range: [0, 1], cells: 10.5}
  y: {range: [0, 1], cells: 8}
fluid:
  viscosity: 0,01
boundaries: {x_min: periodic, x_max: wall, y: wall}
initial: {velocity: [1, 0, 0]}
forcing: {drag: .nan}
time:
  end: 1
  end: 2
  cfl:
output: {probes: {far: [0.5]}}
)");
  const Outcome outcome = millrace("check bad.yaml");
  CHECK(outcome.code == 2);
  for (const int line : {2, 5, 6, 7, 8, 10, 11, 12, 13})
    CHECK_THAT(outcome.err, says(fmt::format("bad.yaml:{}", line)));
}

TEST_CASE("Input past the limits is refused within a second", "[input]") {
  std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 20; ++i)
    laughs += fmt::format("a{0}: &a{0} [{1}x]\n", i, repeated(fmt::format("*a{}, ", i - 1), 9));
  const Shell millrace;
  const std::vector<std::pair<std::string, std::string>> inputs{
      {"# " + std::string(1 << 20, 'x'), "1 MiB"},
      {"a: " + std::string(30000, '['), "deep"},
      {"a: " + repeated("{a: ", 40) + std::string(40, '}'), "deep"},
      {laughs, "40000"},
      {"a: &a [*a]", "deep"},
      {", a", "bad.yaml:1: not valid YAML"},
      {"{a: 1}\n,", "bad.yaml:2: not valid YAML"},
      {"a: [" + repeated("1,", 400000) + "]", "40000"},
      {repeated("k@: 1\n", 15000), "unknown key"},
      {repeated("k: 1\n", 15000), "bad.yaml:2"},
      {cavity_with("1/100", repeated("1+", 6000) + "1"), "10000"},
      {cavity_with("1/100", std::string(4000, '(') + "1" + std::string(4000, ')')), "nested"}};
  for (const auto& [text, message] : inputs) {
    CAPTURE(text.substr(0, 100));
    write_text(millrace / "bad.yaml", text);
    const Outcome outcome = millrace("check bad.yaml");
    CHECK(outcome.code == 2);
    CHECK(outcome.cpu_seconds < 1);
    CHECK_THAT(outcome.err.substr(0, 20000), says(message));
  }
}

TEST_CASE("A case's name stays text, and inside the output folder", "[input]") {
  const Shell millrace;
  const std::string name = "<a href=\"x\">&, \\ \xC3\xA9";
  write_text(millrace / "odd.yaml",
             fmt::format("name: '{}'\nchecks: [{{history: time, value: 1}}]\n{}", name, cavity_yaml));
  REQUIRE(millrace("run odd.yaml").code == 0);
  CHECK(nlohmann::json::parse(read_text(millrace / "out" / name / "summary.json"))["name"] == name);
  REQUIRE(millrace("verify odd.yaml --junit report.xml").code == 0);
  CHECK_THAT(read_text(millrace / "report.xml"), says("name=\"&#60;a href=&#34;x&#34;&#62;&#38;, \\ \xC3\xA9\""));
  for (const char* setting : {"name=..", "name=/tmp/x", "'output.slices={../up: {x: 0.5}}'",
                              "'output.probes={\"a,b\": [0, 0]}'", "'scalars={a<b: {diffusivity: 1}}'"})
    CHECK(millrace(fmt::format("run cavity.yaml --set {}", setting)).code == 2);
}

TEST_CASE("compare explains a file that it cannot read, and run spares a newer one", "[input]") {
  const Shell millrace;
  REQUIRE(millrace("run cavity.yaml --output run").code == 0);
  const auto write = [&](const char* name, std::int64_t version) {
    Hdf5File file(millrace / name, Hdf5File::Mode::create);
    if (version > 0) file.set_attribute("/", "format", std::string("millrace"));
    file.set_attribute("/", "format_version", version);
    file.close();
  };
  write("foreign.h5", 0);
  write("newer.h5", 2);
  write_text(millrace / "cut.h5", read_text(millrace / "run/final.h5").substr(0, 9000));
  for (const auto& [name, message] : std::map<std::string, std::string>{
           {"foreign.h5", "not a Millrace file"}, {"newer.h5", "format version 2"}, {"cut.h5", "truncated"}}) {
    const Outcome outcome = millrace("compare run/final.h5 " + name);
    CHECK(outcome.code == 2);
    CHECK_THAT(outcome.err, says(name) && says(message) && !says("HDF5-DIAG"));
  }

  REQUIRE(millrace("run cavity.yaml --output run --set time.end=2 --set output.checkpoints.every_steps=2").code == 0);
  fs::copy_file(millrace / "newer.h5", millrace / "run/final.h5", fs::copy_options::overwrite_existing);
  CHECK(millrace("run cavity.yaml --output run --set time.end=2").code == 2);
  CHECK(read_text(millrace / "run/final.h5") == read_text(millrace / "newer.h5"));
}

}  // namespace millrace::test
