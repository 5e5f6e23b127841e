#include "solver/bodies/mesh.hpp"
#include "solver/error.hpp"

#if MILLRACE_VTK
#include <vtkCellArray.h>
#include <vtkLogger.h>
#include <vtkNew.h>
#include <vtkOBJReader.h>
#include <vtkPLYReader.h>
#include <vtkPolyData.h>
#include <vtkStringOutputWindow.h>
#endif

namespace millrace {

#if MILLRACE_VTK
namespace {

/// A fan over a polygon that is not convex strays outside it, but those parts cancel in the count of crossings.
Mesh to_mesh(vtkPolyData& data) {
  Mesh mesh;
  mesh.vertices.resize(data.GetNumberOfPoints());
  for (vtkIdType i = 0; i < data.GetNumberOfPoints(); ++i) data.GetPoint(i, mesh.vertices[i].data());
  vtkIdType count = 0;
  const vtkIdType* corners = nullptr;
  for (data.GetPolys()->InitTraversal(); data.GetPolys()->GetNextCell(count, corners) != 0;) {
    const auto corner = [&](vtkIdType i) {
      if (corners[i] < 0 || corners[i] >= data.GetNumberOfPoints())
        throw InputError("a face names a vertex that does not exist");
      return static_cast<int>(corners[i]);
    };
    for (vtkIdType i = 2; i < count; ++i) mesh.triangles.push_back({corner(0), corner(i - 1), corner(i)});
  }
  return mesh;
}

template <class Reader>
Mesh read_with(const std::filesystem::path& file) {
  const vtkNew<vtkStringOutputWindow> messages;
  vtkOutputWindow::SetInstance(messages);
  vtkLogger::SetStderrVerbosity(vtkLogger::VERBOSITY_OFF);
  const vtkNew<Reader> reader;
  reader->SetFileName(file.c_str());
  reader->Update();
  if (const std::string text = messages->GetOutput(); !text.empty()) {
    const std::size_t cause = text.find("): ") + 3;  // after the source file and the object's address
    throw InputError("VTK cannot read it: " + text.substr(cause, text.find('\n', cause) - cause));
  }
  return to_mesh(*reader->GetOutput());
}

}  // namespace

Mesh read_through_vtk(const std::filesystem::path& file, const std::string& extension) {
  return extension == ".obj" ? read_with<vtkOBJReader>(file) : read_with<vtkPLYReader>(file);
}
#else
Mesh read_through_vtk(const std::filesystem::path& /*file*/, const std::string& extension) {
  throw InputError("reading " + extension +
                   " needs a build with VTK; build again with it installed, or convert the mesh to STL");
}
#endif

}  // namespace millrace
