#include "solver/io/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "solver/case/text.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

[[noreturn]] void fail_to_write(const fs::path& path, const std::string& cause) {
  throw MachineError(fmt::format("cannot write {}: {}", path.string(), cause));
}

void put_text(const fs::path& path, const std::string& text, std::ios::openmode mode) {
  std::ofstream stream(path, std::ios::binary | mode);
  stream << text;
  stream.close();
  if (!stream) fail_to_write(path, std::strerror(errno));
}

}  // namespace

void write_atomically(const fs::path& path, bool durable, const std::function<void(const fs::path&)>& write) {
  const fs::path temporary = path.string() + temporary_suffix;
  std::error_code error;
  try {
    write(temporary);
    if (durable) sync_to_disk(temporary);
    fs::rename(temporary, path, error);
    if (error) fail_to_write(path, error.message());
  } catch (...) {
    fs::remove(temporary, error);
    throw;
  }
  if (durable) sync_to_disk(fs::absolute(path).parent_path());
}

void write_text(const fs::path& path, const std::string& text) {
  write_atomically(path, false, [&](const fs::path& temporary) { put_text(temporary, text, std::ios::trunc); });
}

void append_text(const fs::path& path, const std::string& text) { put_text(path, text, std::ios::app); }

void sync_to_disk(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) fail_to_write(path, std::strerror(errno));
  const int error = fsync(file) == 0 ? 0 : errno;
  close(file);
  if (error != 0 && error != EINVAL) fail_to_write(path, std::strerror(error));  // some file systems cannot sync
}

void make_directories(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw MachineError(fmt::format("cannot create the folder {}: {}", path.string(), error.message()));
}

void refuse_to_replace(const fs::path& file) {
  throw InputError(fmt::format(
      "{} was not written by Millrace and would be replaced; move it, or choose another output", file.string()));
}

std::string read_text(const fs::path& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored))
    throw InputError(path.string() + " is a folder, not a file");
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

std::string xml_escaped(const std::string& text) {
  std::string result;
  for (const char c : as_utf8(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\n') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result;
}

FolderLock::FolderLock(const fs::path& path) {
  make_directories(path);
  file_ = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file_ >= 0 && flock(file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(file_);
    throw InputError(fmt::format("another run is writing to {}", path.string()));
  }
}

FolderLock::~FolderLock() {
  if (file_ >= 0) close(file_);
}

ScratchFolder::ScratchFolder() {
  std::string name = (fs::temp_directory_path() / "millrace-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name, std::strerror(errno));
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace millrace
