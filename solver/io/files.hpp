// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace millrace {

namespace fs = std::filesystem;

constexpr const char* temporary_suffix = ".partial";

/// Lets `write` fill a file under a temporary name, and renames it. With `durable`, the file reaches the disk first.
/// Throws MachineError, leaving any earlier file of that name as it was.
void write_atomically(const fs::path& path, bool durable, const std::function<void(const fs::path&)>& write);

void write_text(const fs::path& path, const std::string& text);
void append_text(const fs::path& path, const std::string& text);
void sync_to_disk(const fs::path& path);
void make_directories(const fs::path& path);

/// Throws InputError, for a file of the user's that is in the way.
[[noreturn]] void refuse_to_replace(const fs::path& file);

/// Throws InputError.
std::string read_text(const fs::path& path);

std::string xml_escaped(const std::string& text);

/// Creates a folder, and keeps other runs out of it. Throws InputError if one is there.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& path);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int file_ = -1;
};

/// A fresh folder under the system's temporary one, removed with its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace millrace
