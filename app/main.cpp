#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <sstream>

#include "app/commands.hpp"
#include "solver/case/spelling.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

void parse_device(const std::string& text, MachineRequest& request) {
  if (text == "auto" || text == "cpu") {
    request.kind = text == "cpu" ? DeviceKind::cpu : DeviceKind::automatic;
    return;
  }
  request.kind = DeviceKind::gpu;
  if (text == "gpu") return;
  const char* end = text.data() + text.size();
  const bool numbered = text.starts_with("gpu:") && text.size() > 4 && text.size() < 10 &&
                        std::from_chars(text.data() + 4, end, request.gpu_index).ptr == end;
  if (!numbered || request.gpu_index < 0)
    throw InputError("--device: expected auto, gpu, gpu:N or cpu, found '" + text + "'");
}

void add_solver_options(CLI::App& command, CaseOptions& options) {
  constexpr int most_threads = 4096;
  MachineRequest& machine = options.machine;
  command
      .add_option("--set", options.overrides.assignments,
                  "Replace a value of the case, such as time.end=10; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--device", [&machine](const std::string& text) { parse_device(text, machine); },
          "auto (the GPU if one works), gpu, gpu:N or cpu")
      ->type_name("DEVICE");
  command.add_option("--threads", machine.threads, "Use at most this many CPU threads")
      ->check(CLI::Range(1, most_threads));
  command
      .add_option_function<std::string>(
          "--launch", [&machine](const std::string& text) { machine.launch.graph = text == "graph"; },
          "Replay a CUDA graph (default), or launch kernels one by one")
      ->check(CLI::IsMember({"graph", "stream"}));
  command.add_flag_callback(
      "--no-pdl", [&machine] { machine.launch.pdl = false; }, "Do not overlap kernels in the graph");
}

void add_case_options(CLI::App& command, CaseOptions& options) {
  add_solver_options(command, options);
  command
      .add_option_function<std::string>(
          "--output", [&options](const std::string& path) { options.overrides.output_directory = path; },
          "Write to this folder")
      ->type_name("DIR");
  command.add_flag("--overwrite", options.overwrite, "Discard an earlier run in the folder and start again");
  command.add_flag("--quiet", options.quiet, "Print only results, warnings and errors");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "millrace " MILLRACE_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit codes: 0 done, 1 a check failed, 2 bad input, 3 diverged, 4 the machine failed, 5 stopped early.");
    add_case_command("run", "Start a case, resume it, or say that it is finished", run_command);
    add_case_command("check", "Validate a case and print its grid, bodies, step limits, memory and disk",
                     check_command);
    add_verify();
    add_compare();
    add_sample();
    add_case_command("graph", "Print the recorded step as Graphviz DOT; needs no GPU", graph_command);
    add_bench();
  }

  int run(int argc, char** argv) {
    if (argc > 1) reject_unknown_command(argv[1]);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (argc == 1) fmt::print(stderr, "{}", app_.help());
      return app_.exit(error) == 0 ? exit_code::success : exit_code::bad_input;
    }
    return actions_.at(app_.get_subcommands().front()->get_name())();
  }

 private:
  CLI::App& add(const std::string& name, const std::string& description, std::function<int()> action) {
    actions_[name] = std::move(action);
    return *app_.add_subcommand(name, description);
  }

  void reject_unknown_command(const std::string& word) const {
    if (word.starts_with('-') || actions_.contains(word)) return;
    std::vector<std::string> names;
    names.reserve(actions_.size());
    for (const auto& action : actions_) names.push_back(action.first);
    throw InputError(fmt::format("unknown command '{}'; {}", word, suggest(word, names)));
  }

  void add_case_command(const std::string& name, const std::string& description,
                        int (*action)(const std::string&, const CaseOptions&)) {
    CLI::App& command = add(name, description, [this, action] { return action(case_file_, options_); });
    command.add_option("case", case_file_, "The case file")->required()->type_name("CASE.yaml");
    add_case_options(command, options_);
  }

  void add_verify() {
    CLI::App& command = add("verify", "Run cases in a scratch folder and judge their checks",
                            [this] { return verify_command(verify_, options_); });
    command.add_option("cases", verify_.cases, "The case files")->required()->type_name("CASE.yaml");
    command.add_flag("--update", verify_.update, "Rewrite the references of `fields` checks from this run");
    command.add_option("--junit", verify_.junit, "Also write the verdicts as JUnit XML")->type_name("FILE");
    add_case_options(command, options_);
  }

  void add_compare() {
    CLI::App& command = add("compare", "Compare fields: each must have |a - b| <= atol + rtol max|b|",
                            [this] { return compare_command(compare_); });
    command.add_option("file", compare_.file, "The result")->required()->type_name("A.h5");
    command.add_option("reference", compare_.reference, "The reference")->required()->type_name("B.h5");
    command.add_option("--atol", compare_.tolerance.atol, "Absolute tolerance")->capture_default_str();
    command.add_option("--rtol", compare_.tolerance.rtol, "Relative tolerance")->capture_default_str();
    command.add_option("--fields", compare_.fields, "Only these of the reference's fields")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("a,b");
  }

  void add_bench() {
    CLI::App& command = add("bench", "Time the benchmark cases", [this] { return bench_command(bench_, options_); });
    command.add_option("--json", bench_.json, "Also write the table as JSON")->type_name("FILE");
    command.add_option("--only", bench_.only, "Only the rows whose names contain one of these; $ marks a name's end")
        ->delimiter(',')
        ->type_name("a,b");
    command.add_flag("--scan", bench_.scan, "Time awkward sizes, faces and stretchings in place of the table");
    command.add_flag("--one-launch", bench_.one_launch,
                     "Time only the chosen way of launching, not the slower ones too");
    add_solver_options(command, options_);
  }

  void add_sample() {
    constexpr int most_points = 10000000;
    CLI::App& command = add("sample", "Interpolate a frame at points or along a line, as CSV",
                            [this] { return sample_command(sample_); });
    command.add_option("file", sample_.file, "A frame, a checkpoint or final.h5")->required()->type_name("FILE.h5");
    CLI::Option* points =
        command.add_option("--points", sample_.points, "A table with columns x, y[, z]")->type_name("FILE.csv");
    CLI::Option* line = command.add_option("--line", sample_.line, "The two ends of a line")
                            ->expected(2)
                            ->allow_extra_args(false)
                            ->type_name("X,Y[,Z]")
                            ->excludes(points);
    command.add_option("--count", sample_.count, "Points on the line, ends included")
        ->check(CLI::Range(1, most_points))
        ->capture_default_str()
        ->needs(line);
  }

  CLI::App app_{"Millrace solves incompressible flow on a GPU or a CPU, from a short YAML case.", "millrace"};
  std::map<std::string, std::function<int()>> actions_;
  std::string case_file_;
  CaseOptions options_;
  VerifyArguments verify_;
  CompareArguments compare_;
  SampleArguments sample_;
  BenchArguments bench_;
};

int report(const char* message, int code) {
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) std::fprintf(stderr, "error: %s\n", line.c_str());
  return code;
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  using namespace millrace;
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit is then a failed write, like a full disk
  try {
    const int code = CommandLine().run(argc, argv);
    return std::fflush(stdout) == 0 ? code : report("cannot write to standard output", exit_code::machine_failed);
  } catch (const InputError& error) {
    return report(error.what(), exit_code::bad_input);
  } catch (const std::bad_alloc&) {
    return report("out of memory", exit_code::machine_failed);
  } catch (const std::exception& error) {
    return report(error.what(), exit_code::machine_failed);
  }
}
