// The real program under a launcher, against itself on one rank.

#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "postprocess/compare.hpp"
#include "solver/io/frame_series.hpp"
#include "solver/io/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/random_terms.hpp"

namespace millrace::test {
namespace {

const std::map<std::string, std::string> cases{{"periodic box", R"yaml(domain:
  x: {range: [0, 2*pi], cells: 32}
  y: {range: [0, 2*pi], cells: 32}
  z: {range: [0, 2*pi], cells: 23}
fluid: {viscosity: 0.01}
boundaries: {x: periodic, y: periodic, z: periodic}
initial: {velocity: [sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0.5], noise: {amplitude: 0.2}}
time: {max_steps: 12}
solver: {advection: upwind}
output:
  fields: {write: [velocity, pressure, vorticity, q_criterion], coarsen: 3, precision: double, every: 0.5}
  probes: {corner: [0, 0, 0], middle: [1, 2, 3.28]}
  averages: {over: [z]}
)yaml"},
                                               {"channel", R"yaml(domain:
  x: {range: [0, 4], cells: 32}
  y: {range: [-1, 1], cells: 26, stretch: {tanh: 2.5}}
  z: {range: [0, 2], cells: 10}
fluid: {viscosity: 0.002}
boundaries: {x: periodic, y: wall, z: periodic}
initial: {velocity: [1.5*(1 - y^2), 0, 0], noise: {amplitude: 0.2}}
forcing: {bulk_velocity: {x: 1}, rotation: [0, 0, 0.1]}
turbulence: {model: wale}
scalars:
  heat: {diffusivity: 0.003, initial: -y, buoyancy: [0, 0.1, 0], boundaries: {y_min: {value: 1}, y_max: {flux: -0.01}}}
time: {max_steps: 12, diffusion: implicit}
output:
  fields: {write: []}
  slices: {across: {x: 1, every: 0.2, precision: double}, wall: {y: 0, every: 0.2, precision: double}}
  averages: {over: [x, z]}
)yaml"},
                                               {"outlets", R"yaml(domain:
  x: {range: [0, 2], cells: 24}
  y: {range: [0, 1], cells: 18}
  z: {range: [0, 1], cells: 14}
fluid: {viscosity: 0.002}
boundaries:
  x_min: {type: wall, patches: {jet: {y: [0.5, 0.8], type: inflow, velocity: [1, 0, 0], turbulence: {intensity: 0.1, length: 0.2}}}}
  x_max: {type: pressure, value: 3 + 0.1*z*t}
  y_min: {type: wall, patches: {a: {x: [0.2, 0.6], type: outflow}, b: {x: [1, 1.5], z: [0, 0.4], type: outflow}}}
  y_max: {type: pressure, value: 3}
  z: wall
initial: {noise: {amplitude: 0.3}}
scalars: {T: {diffusivity: 0.01, initial: 5 + y, buoyancy: [0, 0, 0.01], boundaries: {jet: {value: 6}}}}
time: {max_steps: 12}
output: {fields: {write: []}, probes: {middle: [1, 0.5, 0.5]}, averages: {over: [z]}}
)yaml"},
                                               {"zones", R"yaml(domain:
  x: {range: [0, 2], cells: 21}
  y: {range: [0, 1], cells: 12}
  z: {range: [0, 1], cells: 12}
fluid: {viscosity: 0.01}
boundaries:
  x_min: {type: wall, patches: {feed: {y: [0.25, 1], type: inflow, flow_rate: 0.5, profile: developed}}}
  x_max: {type: wall, patches: {a: {z: [0, 0.25], type: pressure, loss: 3}, b: {z: [0.5, 1], type: pressure, value: t}}}
  y: wall
  z: wall
zones:
  filter: {type: box, min: [0.3, -1, -1], max: [0.9, 2, 0.7], resistance: {linear: 200, quadratic: 20}}
  fan: {type: cylinder, center: [1.3, 0.5, 0.5], axis: x, radius: 0.3, length: 0.4, fan: {curve: [[0, 1], [1, 0]]}}
forcing: {acceleration: [0, 0.1*T*u, 0], drag: x}
scalars:
  T: {conductivity: 0.01, heat_capacity: 2, source: ddx(T)/9, boundaries: {feed: {value: 1}, y_min: {power: 1}, z: {transfer: 1, ambient: 2}}}
time: {max_steps: 12}
output:
  fields: {write: []}
  monitors: {a1: {mean: p*vorticity, within: {x: [0.4, 1.1]}}, a2: {integral: u*T, at: {x: 1}}, a3: {max: T, at: y_min}}
)yaml"},
                                               {"body", R"yaml(domain:
  x: {range: [0, 3], cells: 37}
  y: {range: [0, 1.5], cells: 16}
  z: {range: [0, 1.5], cells: 16}
fluid: {viscosity: 0.01}
boundaries: {x_min: {type: inflow, velocity: [1 + 0.1*t, 0, 0]}, x_max: outflow, y: wall, z: periodic}
bodies:
  ball: {type: sphere, center: [1.3, 0.7, 0.8], radius: 0.45, surface_velocity: [0.7 - y, x - 1.3, 0]}
scalars:
  dye: {diffusivity: 0.001, scheme: bounded, initial: sin(3*x), boundaries: {x_min: {value: 0}, ball: {value: 1}}}
time: {max_steps: 12}
solver: {tolerance: 1e-13}
output: {fields: {write: []}, probes: {behind: [1.8, 0.7, 0.8]}, averages: {}}
)yaml"}};

struct Job : Shell {
  explicit Job(const std::string& yaml) { write_text(*this / "case.yaml", yaml); }

  Outcome on(int ranks, const std::string& arguments) const {
    return ranks == 1 ? (*this)(arguments + device_option()) : start_ranks(ranks, arguments + device_option()).wait();
  }

  Outcome run(int ranks, const std::string& folder, const std::string& options = "") const {
    Outcome outcome = on(
        ranks, fmt::format("run case.yaml --set output.history.every_steps=3 --set output.picture=false --output {} {}",
                           folder, options));
    CAPTURE(ranks, outcome.err);
    REQUIRE(outcome.code == 0);
    return outcome;
  }

  nlohmann::json summary(const std::string& folder) const {
    return nlohmann::json::parse(read_text(*this / folder / "summary.json"));
  }
};

void check_close_tables(const Table& a, const Table& b) {
  REQUIRE(a.names == b.names);
  for (const std::string& name : b.names) {
    CAPTURE(name);
    if (name == "pressure_iterations") continue;
    // The rate of change is held in single precision.
    CHECK_THAT(a.column(name),
               Catch::Matchers::Approx(b.column(name)).epsilon(name == "rate_of_change" ? 1e-6 : 1e-10).margin(1e-10));
  }
}

void check_close_runs(const fs::path& folder, const fs::path& reference) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(reference)) {
    const fs::path name = fs::relative(entry.path(), reference);
    CAPTURE(name);
    if (*name.begin() == "checkpoints") continue;
    REQUIRE(fs::exists(folder / name));
    if (name.extension() == ".csv") check_close_tables(read_table(folder / name), read_table(entry.path()));
    if (name.extension() != ".h5" || *name.begin() == "bodies") continue;
    if (*name.begin() == "particles") {
      const auto positions = [](const fs::path& file) {
        return Hdf5File(file, Hdf5File::Mode::read).read("/position");
      };
      CHECK_THAT(positions(folder / name),
                 Catch::Matchers::Approx(positions(entry.path())).epsilon(1e-10).margin(1e-10));
      continue;
    }
    const Comparison comparison =
        compare_frames(FrameFile(folder / name), FrameFile(entry.path()), {.atol = 1e-13, .rtol = 1e-10});
    CHECK(comparison.grid_mismatch.empty());
    for (const FieldDifference& field : comparison.fields) {
      CAPTURE(field.name, field.largest, field.scale, field.cell);
      CHECK(field.passed());
    }
  }
}

std::ptrdiff_t count_errors(const std::string& log) {
  std::ptrdiff_t count = 0;
  for (std::size_t at = log.find("error: "); at != std::string::npos; at = log.find("error: ", at + 1)) ++count;
  return count;
}

/// On a GPU these are fused.
void check_mix_on_ranks(unsigned seed, const std::function<Settings(Settings, const Grid&)>& change) {
  const std::string yaml =
      random_fusable_case(seed, {std::vector(3, std::vector{17, 20, 32}), seed % 2 == 1, seed % 4 == 3});
  const Problem problem = make_case(yaml).problem;
  const Settings frames{"output.fields={write: [velocity, pressure, vorticity], precision: double, every: 0.004}",
                        seed % 3 == 1 ? "output.fields.location=faces" : "output.fields.location=centres"};
  const Job job(make_case(yaml, change(random_terms(seed, problem), problem.grid) + frames).yaml);
  CAPTURE(seed, read_text(job / "case.yaml"));
  job.run(1, "one");
  job.run(2 + static_cast<int>(seed / 2 % 2), "several");
  check_close_runs(job / "several", job / "one");
  CHECK(job.summary("several")["path"].get<std::string>().starts_with("tiles") == on_gpu());
}

}  // namespace

TEST_CASE("Several ranks give the files of one", "[ranks][nccl]") {
  const std::string name = GENERATE("periodic box", "channel", "body", "outlets");
  CAPTURE(name);
  const Job job(cases.at(name));
  job.run(1, "one");
  for (const int ranks : on_gpu() ? std::vector{2} : std::vector{2, 3, 4}) {
    CAPTURE(ranks);
    const std::string folder = std::to_string(ranks);
    job.run(ranks, folder);
    check_close_runs(job / folder, job / "one");
    CHECK(job.summary(folder)["ranks"] == ranks);
    CHECK(job.summary(folder)["launch"] == (on_gpu() ? "graph" : "cpu"));
    CHECK(job.summary(folder)["sent_bytes_per_step"] > 1000);
  }
}

TEST_CASE("Random mixes of terms agree on several ranks", "[ranks][nccl]") {
  check_mix_on_ranks(GENERATE(range(0U, 6U)), [](const Settings& terms, const Grid& /*grid*/) { return terms; });
}

TEST_CASE("Particles and zones cross ranks", "[ranks][nccl]") {
  check_mix_on_ranks(GENERATE(range(6U, 10U)), [](const Settings& terms, const Grid& grid) {
    const Point middle = grid.bounds().middle();
    return terms +
           Settings{"particles.dust={count: 2000, response_time: 0.05, velocity: [30, 40, 50], release: {end: 0.004}}",
                    fmt::format("zones.filter={{type: sphere, center: [{}, {}, {}], radius: {}, resistance: {{linear: "
                                "900, quadratic: 20}}}}",
                                middle[0], middle[1], middle[2], grid.axes[2].length() / 3)};
  });
}

TEST_CASE("Random bodies agree on several ranks, with particles among them", "[ranks][nccl]") {
  const unsigned seed = GENERATE(range(10U, 16U));
  check_mix_on_ranks(seed, [&](Settings terms, const Grid& grid) {
    std::erase_if(terms, [](const std::string& term) {
      return term.starts_with("scalars") || term.starts_with("forcing.bulk") || term.starts_with("output.probes");
    });
    if (!on_gpu()) terms.emplace_back("particles.dust={count: 2000, response_time: 0.05, velocity: [30, 40, 50]}");
    return terms + random_bodies(seed, grid);
  });
}

TEST_CASE("What a rank sends does not grow with its layers", "[ranks]") {
  const Job job(cases.at("periodic box"));
  const auto sent = [&](int ranks, int layers) {
    const std::string folder = fmt::format("{}_{}", ranks, layers);
    job.run(
        ranks, folder,
        fmt::format("--set domain.z.cells={} --set time.diffusion=implicit --set 'output={{picture: false}}'", layers));
    return job.summary(folder)["sent_bytes_per_step"].get<double>();
  };
  const double shallow = sent(2, 36);
  CHECK(sent(2, 72) == shallow);
  // Of the lines, a rank keeps a half, and then a quarter. The halos stay as they are.
  CHECK(sent(4, 72) < 1.5 * shallow);
}

TEST_CASE("Ranks of two layers, with fewer lines than ranks, agree with one", "[ranks]") {
  const std::string ends = GENERATE("wall", "periodic");
  const Job job(
      "domain: {x: {range: [0, 1], cells: 3}, y: {range: [0, 2], cells: 8, stretch: {tanh: 1.5}}}\n"
      "fluid: {viscosity: 0.05}\ninitial: {noise: {amplitude: 1}}\n"
      "time: {max_steps: 9, diffusion: implicit}\nboundaries: {x: periodic, y: " +
      ends + "}\n");
  job.run(1, "one");
  job.run(4, "four");
  check_close_runs(job / "four", job / "one");
}

TEST_CASE("Several ranks keep the digits of single precision", "[ranks]") {
  const Job job(cases.at(GENERATE("periodic box", "channel")));
  const auto divergence = [&](int ranks) {
    const std::string folder = std::to_string(ranks);
    job.run(ranks, folder, "--set solver.precision=single");
    return std::ranges::max(read_table(job / folder / "history.csv").column("max_divergence"));
  };
  const double of_one = divergence(1);
  CHECK(divergence(4) < 2 * of_one);
  CHECK(
      compare_frames(FrameFile(job / "4/final.h5"), FrameFile(job / "1/final.h5"), {.atol = 0, .rtol = 1e-4}).passed());
}

TEST_CASE("The projections of a fixed cost agree on several ranks", "[ranks]") {
  const auto [method, body] = GENERATE(table<std::string, std::string>(
      {{"one-solve", "{type: sphere, center: [0.5, 0.5], radius: 0.2}"},
       {"capacitance", "{type: box, min: [0.2, 0.45], max: [0.8, 0.47], rotate: {degrees: 50, about: [0.5, 0.5]}}"}}));
  const Job job(make_case(cavity_yaml, cells(32) + ("bodies.part=" + body) + "time={max_steps: 12}").yaml);
  job.run(1, "one");
  job.run(3, "three");
  CHECK(job.summary("three")["path"] == method);
  check_close_runs(job / "three", job / "one");
}

TEST_CASE("Ranks lay thin, hollow and overlapping bodies as one rank does", "[ranks]") {
  const Job job(
      make_case(cases.at("body"),
                {"scalars=null", "output.probes=null", "time={max_steps: 3}",
                 "bodies.shell={type: implicit, expression: 'abs(hypot(hypot(x - 2, y - 0.7), z - 0.75) - 0.3) - 0.1'}",
                 "bodies.sheet={type: box, min: [0.3, 0.2, 0.76], max: [0.7, 1, 0.77]}",
                 "bodies.wrapped={type: sphere, center: [1.2, 0.7, 1.45], radius: 0.35}"})
          .yaml);
  const auto digest = [&](int ranks) {
    job.run(ranks, std::to_string(ranks));
    return Hdf5File(job / std::to_string(ranks) / "final.h5", Hdf5File::Mode::read)
        .number_attribute("/state", "solid_digest");
  };
  const auto of_one = digest(1);
  CHECK(digest(4) == of_one);
  check_close_runs(job / "4", job / "1");
}

TEST_CASE("Random cases agree on several ranks", "[ranks]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  const bool is_flat = seed % 2 == 0;
  const std::string yaml = random_case(seed, {std::vector(is_flat ? 2 : 3, std::vector{12, 16, 19})});
  const Problem problem = make_case(yaml).problem;
  std::string conditions;
  for (int face = 0; face < 2 * problem.grid.dimensions(); ++face) {
    if (problem.is_boundary(face)) conditions += fmt::format("{}: {{value: y + t}}, ", face_names[face]);
  }
  Settings settings{
      "output={fields: {write: []}, averages: {over: [y]}}", "turbulence.model=vreman",
      fmt::format("scalars.c={{diffusivity: 0.02, initial: sin(5*x + 7*y), scheme: {}, boundaries: {{{}}}}}",
                  seed % 3 == 0 ? "bounded" : "central", conditions)};
  if (seed / 2 % 2 == 0) settings.emplace_back("time.diffusion=implicit");
  if (seed >= 4)
    settings = settings + random_bodies(seed, problem.grid) +
               "solver={tolerance: 1e-14, preconditioner: direct, max_iterations: 2000}";
  const Job job(make_case(yaml, settings).yaml);
  CAPTURE(seed, read_text(job / "case.yaml"));
  job.run(1, "one");
  job.run(2 + static_cast<int>(seed % 3), "several");
  check_close_runs(job / "several", job / "one");
}

TEST_CASE("A checkpoint of three ranks resumes on two and on one, and starts another case", "[ranks]") {
  const Job job(cases.at(GENERATE("periodic box", "channel", "body")));
  job.run(1, "one");
  job.run(3, "moved", "--set time.max_steps=3");
  CHECK_THAT(job.run(2, "moved", "--set time.max_steps=9").err, says("at step 3,"));
  CHECK_THAT(job.run(1, "moved").err, says("at step 9,"));
  check_close_runs(job / "moved", job / "one");
  CHECK_THAT(job.run(2, "moved").err, says("already finished"));

  const std::string finer = "--set 'initial={from: one/final.h5}' --set domain.z.cells=25 --set time.max_steps=1";
  job.run(1, "finer", finer);
  job.run(3, "finer_on_three", finer);
  check_close_runs(job / "finer_on_three", job / "finer");
}

TEST_CASE("A signal to one rank stops all, and a killed rank loses nothing", "[ranks]") {
  const Job job(cavity_yaml);
  const std::string command =
      "run case.yaml --device cpu --set 'time={max_steps: 12000}' --set output.checkpoints.every_steps=500 --output ";
  REQUIRE(job.start_ranks(2, command + "whole").wait().code == 0);
  for (const auto& [signal, file] : {std::pair(SIGUSR1, "000001000.h5"), std::pair(SIGKILL, "000009000.h5")}) {
    Process process = job.start_ranks(2, command + "broken");
    process.wait_until([&, name = file] {
      const auto written = numbered_files(job / "broken/checkpoints");
      return !written.empty() && written.rbegin()->second.filename() >= name;
    });
    kill(process.children().at(1), signal);
    const Outcome outcome = process.wait();
    CAPTURE(outcome.err);
    CHECK((signal == SIGKILL ? outcome.code != 0 : outcome.code == 5));
  }
  const Outcome last = job.start_ranks(2, command + "broken").wait();
  CHECK(last.code == 0);
  CHECK_THAT(last.err, says("resuming from") && !says("skipping"));
  check_same_run(job / "broken", job / "whole");
}

TEST_CASE("An error on any rank ends all of them, with one message", "[ranks]") {
  const Job job(cavity_yaml);
  const std::string only_one = "--set 'initial.velocity=[\"if(y > 0.9, 1/0, 0)\", 0]'";
  for (const auto& [options, code, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"--set time.ned=1", 2, "unknown key"},
           {"--set domain.x.cells=5 --set domain.y.cells=5", 2, "at most 2 ranks"},
           {"--set turbulence.walls=modelled", 2, "modelled walls run on one rank only"},
           {"--set 'bodies.a={type: sphere, center: [0.5, 0.5], radius: 0.2}' --set 'scalars.T={conductivity: 1, "
            "heat_capacity: 1, solids: {a: {conductivity: 2}}}'",
            2, "conducting solids run on one rank only"},
           {only_one, 2, "not finite"},
           {"--set time.dt=0.5 --set time.end=99", 3, "diverged at step"},
           {"--output case.yaml/inside", 4, "cannot create"}}) {
    const Stopwatch wall;
    const Outcome outcome = job.on(3, "run case.yaml " + options);
    CAPTURE(outcome.err);
    CHECK(outcome.code == code);
    CHECK_THAT(outcome.err, says(message));
    CHECK(count_errors(outcome.err) == 1);
    CHECK(wall.seconds() < 10);
  }

  // The last rank alone has too little memory.
  const std::string large =
      "run case.yaml --device cpu --set domain.x.cells=12000 --set domain.y.cells=4000 --overwrite";
  const Outcome outcome = job.start_ranks(2, fmt::format("{0} : -n 1 bash -c \"ulimit -v 2500000; exec '{1}' {0}\"",
                                                         large, program_path().string()))
                              .wait();
  CAPTURE(outcome.err);
  CHECK(outcome.code == 4);
  CHECK_THAT(outcome.err, says("out of memory"));
  CHECK(count_errors(outcome.err) == 1);
}

TEST_CASE("Memory on a rank falls as the ranks grow, while files are written too", "[ranks]") {
  const Job job(cases.at("body"));
  const auto above_base = [&](int ranks) {
    const std::string options =
        "--overwrite --set time.max_steps=1 --set 'solver={iterations: 1}' --set bodies.ball.radius=0.2";
    job.run(ranks, "run", options);
    const double base = job.summary("run")["peak_bytes"];
    job.run(ranks, "run", options + " --set domain.x.cells=200 --set domain.y.cells=64 --set domain.z.cells=64");
    return job.summary("run")["peak_bytes"].get<double>() - base;
  };
  const double two = above_base(2);
  CHECK_THAT(above_base(4), WithinRel(two / 2, 0.15));
}

TEST_CASE("A sweep deals its members out, and verify judges once", "[ranks][nccl]") {
  const Job job(cavity_yaml);
  const std::string sweep = "sweep case.yaml --set time.end=20 --vary time.dt=0.02,0.5,0.04,0.05,0.01 --output ";
  CHECK(job.on(1, sweep + "one").code == 3);
  CHECK(job.on(2, sweep + "two").code == 3);
  CHECK(read_text(job / "two/sweep.csv") == read_text(job / "one/sweep.csv"));
  check_same_run(job / "two/000003", job / "one/000003");
  CHECK(fs::exists(job / "two/dataset.h5"));

  const Outcome verified = job.on(2, "verify case.yaml --set 'checks=[{history: time, value: 2}]'");
  CHECK(verified.code == 1);
  CHECK(std::ranges::count(verified.out, '\n') == 3);
}

TEST_CASE("A launcher that speaks only PMIx is noticed, and its tasks may run on their own", "[ranks]") {
  const Job job(cavity_yaml);
  const auto launch = [&](const std::string& options) {
    const std::string task =
        fmt::format("env -u OMPI_COMM_WORLD_SIZE -u PMI_SIZE bash -c \"exec '{}' run case.yaml --device cpu {}\"",
                    program_path().string(), options);
    return Process(job / "", launcher_command(2) + task).wait().code;
  };
  CHECK(launch("--output shared") == 0);
  CHECK(job.summary("shared")["ranks"] == 2);
  CHECK(job("run case.yaml --device cpu --no-mpi --output alone", "SLURM_STEP_NUM_TASKS=4").code == 0);
  CHECK(job.summary("alone")["ranks"] == 1);
}

}  // namespace millrace::test
