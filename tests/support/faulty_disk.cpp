// Loaded with LD_PRELOAD, this makes the disk under any folder named "out" fail.
// FAULT is "KIND N": the Nth call of that kind fails, and so do all that follow.
//   write, close, sync: no space is left      read-only: nothing opens for writing
//   kill: the process is killed in the middle of a write      slow: every write takes N microseconds

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace {

bool is_output(const char* path) { return std::strncmp(path, "out/", 4) == 0 || std::strstr(path, "/out/") != nullptr; }

bool is_output(int file) {
  std::array<char, 4096> path{};
  return readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size() - 1) > 0 &&
         is_output(path.data());
}

/// N if the fault is of this kind, and otherwise 0.
int fault_number(const char* kind) {
  const char* fault = std::getenv("FAULT");
  return fault != nullptr && std::strncmp(fault, kind, std::strlen(kind)) == 0 ? std::atoi(fault + std::strlen(kind))
                                                                               : 0;
}

bool fails(const char* kind, int error) {
  static std::atomic<int> calls{0};
  if (fault_number(kind) == 0 || ++calls < fault_number(kind)) return false;
  errno = error;
  return true;
}

template <class Function>
Function* real(Function& /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <class Write>
ssize_t write_some(int file, std::size_t bytes, const Write& write) {
  if (!is_output(file)) return write(bytes);
  usleep(fault_number("slow"));
  if (fails("kill", 0)) {
    write(bytes / 2);
    kill(getpid(), SIGKILL);
  }
  return fails("write", ENOSPC) ? -1 : write(bytes);
}

bool fails_to_close(int file) {
  return is_output(file) && (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY && fails("close", ENOSPC);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t write(int file, const void* data, std::size_t bytes) {
  return write_some(file, bytes, [&](std::size_t count) { return real(write, "write")(file, data, count); });
}

ssize_t writev(int file, const iovec* pieces, int count) {
  for (int i = 0; i < count; ++i) {
    if (pieces[i].iov_len > 0) return write(file, pieces[i].iov_base, pieces[i].iov_len);
  }
  return 0;
}

ssize_t pwrite(int file, const void* data, std::size_t bytes, off_t place) {
  return write_some(file, bytes, [&](std::size_t count) { return real(pwrite, "pwrite")(file, data, count, place); });
}

ssize_t pwrite64(int file, const void* data, std::size_t bytes, off_t place) {
  return pwrite(file, data, bytes, place);
}

int fsync(int file) { return is_output(file) && fails("sync", ENOSPC) ? -1 : real(fsync, "fsync")(file); }

int close(int file) {
  const bool fault = fails_to_close(file);
  const int result = real(close, "close")(file);
  return fault ? -1 : result;
}

int fclose(FILE* stream) {
  const bool fault = fails_to_close(fileno(stream));
  const int result = real(fclose, "fclose")(stream);
  return fault ? EOF : result;
}

int open64(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  if (is_output(path) && (flags & O_ACCMODE) != O_RDONLY && fails("read-only", EROFS)) return -1;
  return real(open64, "open64")(path, flags, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  if (is_output(path) && std::strpbrk(mode, "wa+") != nullptr && fails("read-only", EROFS)) return nullptr;
  return real(fopen64, "fopen64")(path, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
