// Memory, disk and time, as the real program predicts and spends them.

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "solver/io/frame.hpp"
#include "solver/io/snapshot_file.hpp"
#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {
namespace {

double number_in(const std::string& text, const std::string& pattern) {
  std::smatch found;
  CAPTURE(text, pattern);
  REQUIRE(std::regex_search(text, found, std::regex(pattern)));
  return std::stod(found[1]);
}

double peak_bytes(const Shell& millrace, const std::string& folder) {
  return nlohmann::json::parse(read_text(millrace / folder / "summary.json"))["peak_bytes"];
}

struct Box : Shell {
  Box() { write_text(*this / "box.yaml", vortex_yaml); }
};

}  // namespace

TEST_CASE("check predicts the peak memory within a tenth", "[size][device]") {
  const std::string settings =
      GENERATE("box.yaml --set parameters.N=16", "box.yaml --set parameters.N=128",
               "box.yaml --set parameters.N=100 --set solver.precision=single --set 'output.averages={}'",
               "cavity.yaml --set domain.x.cells=900 --set domain.y.cells=700 --set 'domain.x.stretch={tanh: 1}'",
               "box.yaml --set parameters.N=96 --set time.diffusion=implicit --set 'scalars.c={diffusivity: 1}' "
               "--set turbulence.model=wale",
               "box.yaml --set parameters.N=80 --set 'bodies.b={type: sphere, center: [3, 3, 3], radius: 1}' "
               "--set 'scalars.c={diffusivity: 1}' --set time.diffusion=implicit",
               "box.yaml --set parameters.N=80 --set 'bodies.b={type: sphere, center: [3, 3, 3], radius: 1}' "
               "--set solver.preconditioner=multigrid");
  CAPTURE(settings);
  const Box millrace;
  const std::string options = settings + " --set 'time={max_steps: 2}' --output run" + device_option();
  const double predicted =
      number_in(millrace("check " + options).out, on_gpu() ? R"(a GPU \((\d+))" : R"(the CPU \((\d+))");
  REQUIRE(millrace("run " + options).code == 0);
  CHECK_THAT(predicted, WithinRel(peak_bytes(millrace, "run"), 0.1));
}

TEST_CASE("check predicts the disk", "[size]") {
  const Box millrace;
  const std::string options =
      " box.yaml --set parameters.N=32 --set time.end=1 --set 'output.checkpoints={every_steps: 1}'";
  const double predicted = 1e6 * number_in(millrace("check" + options).out, R"(up to ([\d.]+) MB)");
  REQUIRE(millrace("run" + options + " --set output.fields.every=0.05").code == 0);
  double used = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(millrace / "out"))
    used += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
  CHECK_THAT(predicted, WithinRel(used, 0.05));
}

TEST_CASE("A grid that cannot fit is refused before it is allocated", "[size][device]") {
  const Box millrace;
  const std::string extra = GENERATE("", " --set 'scalars.c={diffusivity: 1}' --set turbulence.model=wale");
  for (const int cells : {1280, 4000}) {
    const std::string options = fmt::format(" box.yaml --set parameters.N={}{}{}", cells, extra, device_option());
    const Outcome refused = millrace("run" + options, on_gpu() ? "" : "ulimit -v 8000000 &&");
    CHECK(refused.code == 4);
    CHECK(number_in(refused.err, R"(need (?:at least )?(\d+) bytes)") > 80 * std::pow(cells, 3));
    CHECK(number_in(refused.err, R"((\d+) bytes \([^)]*\) are available)") > 1e8);
    CHECK(refused.cpu_seconds < 5);
    const Outcome checked = millrace("check" + options);
    CHECK_THAT(checked.out, says("on the CPU"));
    if (cells == 4000) {
      CHECK_THAT(checked.err, says("domain: 4000 x 4000 x 4000 cells put over 2^31 values"));
    } else {
      CHECK(checked.err.empty());
    }
  }
}

TEST_CASE("Memory is flat over a million steps", "[size][device]") {
  const Shell millrace;
  const Process process = millrace.start(
      "run cavity.yaml --set domain.x.cells=4 --set domain.y.cells=4 --set time.end=1e9" + device_option());
  const auto peak_at = [&](int step) {
    process.wait_until([&] {
      std::ifstream history(millrace / "out/cavity/history.csv");
      std::string line;
      std::getline(std::getline(history.seekg(-1000, std::ios::end), line), line);
      return std::atoi(line.c_str()) >= step;
    });
    return process.status_bytes("VmHWM");
  };
  const double early = peak_at(200000);
  CHECK(peak_at(1200000) < early + 3e6);
}

TEST_CASE("Time and memory grow in step with the cells and with the frames", "[size]") {
  const Box millrace;
  const auto cost = [&](const std::string& options) {
    const Outcome outcome = millrace("run --device cpu --threads 1 --overwrite --output run " + options);
    REQUIRE(outcome.code == 0);
    return std::pair(outcome.cpu_seconds, peak_bytes(millrace, "run"));
  };
  const std::string box = "box.yaml --set parameters.N=64 --set 'time={max_steps: 4}' --set domain.z.cells=";
  const auto few_cells = cost(box + "48");
  const auto many_cells = cost(box + "480");
  CHECK(many_cells.first < 15 * few_cells.first);
  CHECK(many_cells.second < 10 * few_cells.second);

  const std::string cavity = "cavity.yaml --set output.fields.every=0.01 --set time.end=";
  const auto few_frames = cost(cavity + "3");
  const auto many_frames = cost(cavity + "30");
  CHECK(many_frames.first < 15 * few_frames.first);
  CHECK(many_frames.second < few_frames.second + 2e7);
}

TEST_CASE("A frame every 0.1 to t = 100 makes 1,001 at exact times", "[size][device]") {
  const Shell millrace;
  const std::string precision = GENERATE("double", "single");
  REQUIRE(millrace("run cavity.yaml --set time.end=100 --set output.fields.every=0.1 --set solver.precision=" +
                   precision + device_option())
              .code == 0);
  CHECK(std::distance(fs::directory_iterator(millrace / "out/cavity/fields"), {}) == 1001);
  for (int k = 0; k <= 1000; ++k) {
    const FrameFile frame(millrace / fmt::format("out/cavity/fields/{:06}.h5", k));
    REQUIRE(frame.file().number_attribute("/", "time") == k * 0.1);
  }
}

TEST_CASE("A frame every 0.3 with a dt of 0.1 makes no sliver", "[size][device]") {
  const Shell millrace;
  REQUIRE(millrace("run cavity.yaml --set 'time={end: 30, dt: 0.1}' --set output.fields.every=0.3 --set "
                   "output.history.every_steps=1 --set boundaries.y_max.velocity.0=0.1" +
                   device_option())
              .code == 0);
  CHECK(read_table(millrace / "out/cavity/history.csv").column("dt") == std::vector(301, 0.1));
}

}  // namespace millrace::test
