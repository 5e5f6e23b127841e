#include "postprocess/export.hpp"

#include <fmt/format.h>

#include <cmath>

#include "app/commands.hpp"
#include "postprocess/vtk_files.hpp"
#include "solver/error.hpp"

namespace millrace {

int export_command(const ExportArguments& arguments) {
  if (!has_vtk()) throw InputError("this build has no VTK, which export needs; ParaView also opens fields.xdmf");
  ExportSettings settings{arguments.fields, {}};
  for (const std::string& text : arguments.isosurfaces) {
    const std::size_t equals = text.find('=');
    const double value = equals == std::string::npos ? never : parse_expression(text.substr(equals + 1), {})();
    if (!std::isfinite(value))
      throw InputError("--isosurface: expected FIELD=VALUE, such as q_criterion=10, found '" + text + "'");
    settings.isosurfaces.push_back({text.substr(0, equals), value});
  }
  const fs::path source = arguments.path;
  fs::path target = arguments.output;
  if (target.empty()) target = fs::is_directory(source) ? source / "vtk" : source.stem() += "_vtk";
  if (fs::exists(target / "case.yaml"))
    throw InputError("--output: " + target.string() + " holds a run; export into a folder of its own");
  for (const fs::path& file : export_vtk(source, target, settings)) fmt::print("{}\n", file.string());
  return exit_code::success;
}

}  // namespace millrace
