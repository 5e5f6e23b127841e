#include "app/shipped.hpp"

#include <cstdlib>

#include "solver/error.hpp"

namespace millrace {
namespace {

fs::path unpack_shipped_files() {
  using namespace std::string_view_literals;
  const std::vector<std::pair<const char*, std::string_view>> files{
#include "shipped_files.inc"
  };
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache == nullptr && home == nullptr) throw MachineError("set HOME, so that the shipped cases can be unpacked");
  const fs::path folder =
      fs::absolute(cache != nullptr ? fs::path(cache) : fs::path(home) / ".cache") / "millrace" / MILLRACE_VERSION;
  for (const auto& [name, content] : files) {
    const fs::path file = folder / name;
    fs::create_directories(file.parent_path());
    if (!fs::exists(file) || read_text(file) != content) write_text(file, std::string(content));
  }
  return folder;
}

}  // namespace

/// Found from the program's own place, so that an installation can move. A build has a link beside the program.
fs::path shipped_folder() {
  const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& folder : {own / MILLRACE_DATA_FROM_PROGRAM / "configs", own / "configs"}) {
    if (fs::exists(folder / "case.schema.json")) return fs::canonical(folder);
  }
  return unpack_shipped_files();
}

}  // namespace millrace
