// The commands, as plain functions of their arguments. Each returns an exit code; main.cpp parses the command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "postprocess/compare.hpp"
#include "solver/run/run.hpp"

namespace millrace {

namespace exit_code {
constexpr int success = 0;
constexpr int check_failed = 1;
constexpr int bad_input = 2;
constexpr int diverged = 3;
constexpr int machine_failed = 4;
constexpr int stopped = 5;
}  // namespace exit_code

/// The options of every command that takes a case.
struct CaseOptions {
  Overrides overrides;
  MachineRequest machine;
  bool overwrite = false;
  bool quiet = false;
};

struct VerifyArguments {
  std::vector<std::string> cases;
  bool update = false;
  std::string junit;
};

struct CompareArguments {
  std::string file;
  std::string reference;
  Tolerance tolerance{.atol = 0, .rtol = 1e-9};
  std::vector<std::string> fields;
  std::string difference;
  bool regrid = false;
  std::vector<std::string> names;
};

struct SampleArguments {
  std::string file;
  std::string points;
  std::vector<std::string> line;
  int count = 101;
  std::vector<std::string> fields;
};

struct PlotArguments {
  std::string path;
  std::string output;
  std::optional<std::string> title;
  int pixels = 1600;
  std::vector<std::string> fields;
  std::vector<double> range;
  // Of a field:
  std::string slice;
  std::vector<double> window;
  bool streamlines = false;
  bool all_frames = false;
  std::string movie;
  double frames_per_second = 10;
  std::string view = "slice";
  std::vector<std::string> isosurfaces;
  std::vector<double> camera;
  // Of curves:
  std::vector<std::string> columns;
  std::string against;
  double from = -never;
  std::string log;
  std::vector<std::string> line;
  std::string reference;
};

struct ExportArguments {
  std::string path;
  std::string output;
  std::vector<std::string> fields;
  std::vector<std::string> isosurfaces;
};

struct SweepArguments {
  std::vector<std::string> varied;
  std::string table;
  int jobs = 0;
  std::string dataset = "copy";
};

struct ConvergeArguments {
  std::string varied;
  std::string column;
  std::string json;
};

struct BenchArguments {
  std::vector<std::string> only;
  bool scan = false;
  bool one_launch = false;
  std::string json;
};

int run_command(const std::string& file, const CaseOptions& options);
int check_command(const std::string& file, const CaseOptions& options);
int graph_command(const std::string& file, const std::string& program, const CaseOptions& options);
int sweep_command(const std::string& file, const SweepArguments& arguments, const CaseOptions& options);
int converge_command(const std::string& file, const ConvergeArguments& arguments, const CaseOptions& options);
int verify_command(const VerifyArguments& arguments, const CaseOptions& options);
int bench_command(const BenchArguments& arguments, const CaseOptions& options);
int compare_command(const CompareArguments& arguments);
int sample_command(const SampleArguments& arguments);
int plot_command(const PlotArguments& arguments);
int export_command(const ExportArguments& arguments);
int example_command(const std::string& name);
int schema_command();

}  // namespace millrace
