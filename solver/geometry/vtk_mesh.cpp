// OBJ and PLY. VTK's readers can crash on a damaged file, or only print a complaint, so a child process runs them.
#include "solver/error.hpp"
#include "solver/geometry/mesh.hpp"

#if MILLRACE_VTK
#include <sys/wait.h>
#include <unistd.h>
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkOBJReader.h>
#include <vtkPLYReader.h>
#include <vtkPolyData.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#endif

namespace millrace {

#if MILLRACE_VTK
namespace {

using Triangle = std::array<Point, 3>;

/// Returns an exit code. A fan over a polygon that is not convex strays outside it, but those parts cancel in the
/// count of crossings.
template <class Reader>
int write_triangles(const std::filesystem::path& file, std::FILE* out) {
  const vtkNew<Reader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkPolyData& data = *reader->GetOutput();
  vtkIdType count = 0;
  const vtkIdType* corners = nullptr;
  for (data.GetPolys()->InitTraversal(); data.GetPolys()->GetNextCell(count, corners) != 0;) {
    Triangle triangle{};
    for (vtkIdType i = 0; i < count; ++i) {
      if (corners[i] < 0 || corners[i] >= data.GetNumberOfPoints()) {
        std::fputs("a face names a vertex that does not exist\n", stderr);
        return 1;
      }
      triangle[1] = triangle[2];
      data.GetPoint(corners[i], triangle[i == 0 ? 0 : 2].data());
      if (i >= 2) std::fwrite(&triangle, sizeof triangle, 1, out);
    }
  }
  return std::fflush(out) == 0 && std::ferror(out) == 0 ? 0 : 1;
}

/// The first line, less VTK's source file and the address of its object.
std::string first_complaint(std::FILE* messages) {
  std::array<char, 400> buffer{};
  std::fseek(messages, 0, SEEK_SET);
  std::string text(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), messages));
  if (const std::size_t start = text.find("): "); start != std::string::npos) text.erase(0, start + 3);
  return text.substr(0, text.find_first_of("\n\x1b"));
}

}  // namespace

Mesh read_through_vtk(const std::filesystem::path& file, const std::string& extension) {
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> triangles(std::tmpfile());
  const std::unique_ptr<std::FILE, decltype(close)> messages(std::tmpfile());
  const pid_t child = triangles && messages ? fork() : -1;
  if (child < 0) throw MachineError("cannot start a process to read " + file.string());
  if (child == 0) {
    for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
    dup2(fileno(messages.get()), STDERR_FILENO);
    ::close(STDOUT_FILENO);
    try {
      _exit(
          (extension == ".obj" ? write_triangles<vtkOBJReader> : write_triangles<vtkPLYReader>)(file, triangles.get()));
    } catch (...) {
      _exit(1);
    }
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (const std::string complaint = first_complaint(messages.get()); status != 0 || !complaint.empty()) {
    throw InputError("the file is damaged or truncated" + (complaint.empty() ? "" : ": " + complaint));
  }
  Mesh mesh;
  if (std::fseek(triangles.get(), 0, SEEK_SET) != 0)
    throw MachineError("cannot read back the triangles of " + file.string());
  for (Triangle corners{}; std::fread(&corners, sizeof corners, 1, triangles.get()) == 1;)
    mesh.add(corners[0], corners[1], corners[2]);
  return mesh;
}
#else
Mesh read_through_vtk(const std::filesystem::path& /*file*/, const std::string& extension) {
  throw InputError("reading " + extension +
                   " needs a build with VTK; build again with it installed, or convert the mesh to STL");
}
#endif

}  // namespace millrace
