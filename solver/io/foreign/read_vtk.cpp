#include <vtkCellData.h>
#include <vtkCellDataToPointData.h>
#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataSet.h>
#include <vtkDataSetReader.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPointDataToCellData.h>
#include <vtkPolyData.h>
#include <vtkProbeFilter.h>
#include <vtkStringArray.h>
#include <vtkXMLGenericDataObjectReader.h>

#include "solver/case/spelling.hpp"
#include "solver/error.hpp"
#include "solver/io/foreign/readers.hpp"

namespace millrace {
namespace {

using VtkData = vtkSmartPointer<vtkDataSet>;

/// Of several blocks, as foamToVTK writes them, the one that fills a volume.
VtkData load_vtk(const fs::path& path) {
  vtkObject::GlobalWarningDisplayOff();
  vtkSmartPointer<vtkDataObject> object;
  if (lower_case(path.extension().string()) == ".vtk") {
    const vtkNew<vtkDataSetReader> reader;
    reader->SetFileName(path.c_str());
    reader->ReadAllScalarsOn();
    reader->ReadAllVectorsOn();
    reader->ReadAllFieldsOn();
    reader->Update();
    object = reader->GetOutputDataObject(0);
  } else {
    const vtkNew<vtkXMLGenericDataObjectReader> reader;
    reader->SetFileName(path.c_str());
    reader->Update();
    object = reader->GetOutputDataObject(0);
  }
  std::vector<VtkData> blocks;
  if (auto* composite = vtkCompositeDataSet::SafeDownCast(object)) {
    const auto next = vtk::TakeSmartPointer(composite->NewIterator());
    for (next->InitTraversal(); next->IsDoneWithTraversal() == 0; next->GoToNextItem()) {
      if (next->GetCurrentDataObject()->IsA("vtkPolyData") == 0)
        blocks.emplace_back(vtkDataSet::SafeDownCast(next->GetCurrentDataObject()));
    }
  } else {
    blocks.emplace_back(vtkDataSet::SafeDownCast(object));
  }
  if (blocks.size() > 1) throw InputError(path.string() + " has several blocks of cells; give the file of one");
  if (blocks.empty() || blocks[0] == nullptr || blocks[0]->GetNumberOfCells() == 0)
    throw InputError("cannot read " + path.string() + " as a whole VTK file with cells");
  return blocks[0];
}

std::vector<vtkDataArray*> named_arrays(vtkFieldData& data) {
  std::vector<vtkDataArray*> arrays;
  for (int i = 0; i < data.GetNumberOfArrays(); ++i) {
    vtkDataArray* array = data.GetArray(i);
    if (array != nullptr && array->GetName() != nullptr && array->GetNumberOfComponents() <= 3) arrays.push_back(array);
  }
  return arrays;
}

struct Lattice {
  Grid grid;
  std::vector<std::size_t> places;  ///< of the file's cells, by Grid::number()
};

/// If the cells are boxes of one rectilinear lattice, and fill a fair part of it.
std::optional<Lattice> find_lattice(vtkDataSet& data, bool may_flatten) {
  constexpr double least_filled = 0.1;
  std::array<std::vector<double>, 3> faces;
  Point slack{};
  for (int d = 0; d < 3; ++d) {
    faces[d].resize(data.GetNumberOfPoints());
    for (vtkIdType i = 0; i < data.GetNumberOfPoints(); ++i) faces[d][i] = data.GetPoint(i)[d];
    std::ranges::sort(faces[d]);
    if (data.IsA("vtkPointSet") != 0) slack[d] = 2e-6 * std::max(std::abs(faces[d].front()), std::abs(faces[d].back()));
    faces[d].erase(std::ranges::unique(faces[d], [&](double a, double b) { return b - a <= slack[d]; }).begin(),
                   faces[d].end());
  }
  const int dimensions = faces[2].size() == 1 || (may_flatten && faces[2].size() == 2) ? 2 : 3;
  Lattice lattice;
  double cells = 1;
  for (int d = 0; d < dimensions; ++d) cells *= static_cast<double>(faces[d].size() - 1);
  if (cells < static_cast<double>(data.GetNumberOfCells()) ||
      least_filled * cells > static_cast<double>(data.GetNumberOfCells()))
    return std::nullopt;
  for (int d = 0; d < dimensions; ++d) lattice.grid.axes.emplace_back(faces[d]);
  for (vtkIdType cell = 0; cell < data.GetNumberOfCells(); ++cell) {
    const int type = data.GetCellType(cell);
    if (type != VTK_VOXEL && type != VTK_HEXAHEDRON && type != VTK_PIXEL && type != VTK_QUAD) return std::nullopt;
    std::array<double, 6> bounds{};
    data.GetCellBounds(cell, bounds.data());
    Int3 at{};
    for (std::size_t d = 0; d < lattice.grid.axes.size(); ++d) {
      const Axis& axis = lattice.grid.axes[d];
      at[d] = axis.cell_at((bounds[2 * d] + bounds[2 * d + 1]) / 2);
      if (bounds[2 * d + 1] - bounds[2 * d] > axis.width(at[d]) * (1 + 1e-3) + 2 * slack[d]) return std::nullopt;
    }
    lattice.places.push_back(lattice.grid.number(at));
  }
  return lattice;
}

void take_lattice(vtkDataSet& data, const Lattice& lattice, ForeignFrame& frame) {
  frame.grid = lattice.grid;
  for (vtkDataArray* array : named_arrays(*data.GetCellData())) {
    if (array->GetNumberOfTuples() != data.GetNumberOfCells())
      throw InputError(std::string(array->GetName()) + " is cut short");
    Field field{frame.grid.cells(), array->GetNumberOfComponents(), {}};
    field.values.resize(frame.grid.cell_count() * field.components);
    for (vtkIdType cell = 0; cell < data.GetNumberOfCells(); ++cell)
      array->GetTuple(cell, &field.values[lattice.places[cell] * field.components]);
    frame.fields.emplace_back(array->GetName(), std::move(field));
  }
  if (lattice.places.size() == frame.grid.cell_count()) return;
  frame.uncovered.assign(frame.grid.cell_count(), 1);
  for (const std::size_t place : lattice.places) frame.uncovered[place] = 0;
}

template <class Filter>
VtkData filtered(const VtkData& data) {
  const vtkNew<Filter> filter;
  filter->SetInputData(data);
  filter->Update();
  return filter->GetOutput();
}

/// Averaging to the cells and back errs about as much as the interpolation does, and so tells how much that is.
void interpolate_to(const Grid& target, VtkData data, ForeignFrame& frame) {
  if (named_arrays(*data->GetPointData()).empty()) data = filtered<vtkCellDataToPointData>(data);
  data->GetCellData()->Initialize();
  const vtkNew<vtkPoints> queries;
  queries->SetDataTypeToDouble();
  const double middle = data->GetCenter()[2];
  for_each_index(target.cells(), [&](Int3 at) {
    queries->InsertNextPoint((target.centre(at) + (target.dimensions() == 2 ? middle : 0) * unit_vector(2)).data());
  });
  const vtkNew<vtkPolyData> places;
  places->SetPoints(queries);
  const auto probe = [&](const VtkData& source) -> VtkData {
    const vtkNew<vtkProbeFilter> filter;
    filter->SetInputData(places);
    filter->SetSourceData(source);
    filter->Update();
    return filter->GetOutput();
  };
  const VtkData found = probe(data);
  const VtkData smoothed = probe(filtered<vtkCellDataToPointData>(filtered<vtkPointDataToCellData>(data)));
  frame.grid = target;
  frame.errors.emplace();
  for (vtkDataArray* array : named_arrays(*found->GetPointData())) {
    Field field{target.cells(), array->GetNumberOfComponents(), std::vector<double>(array->GetNumberOfValues())};
    for (vtkIdType i = 0; i < array->GetNumberOfTuples(); ++i) array->GetTuple(i, &field.values[i * field.components]);
    if (array->GetName() == std::string("vtkValidPointMask")) {
      for (const double is_valid : field.values) frame.uncovered.push_back(1 - is_valid);
      continue;
    }
    vtkDataArray* other = smoothed->GetPointData()->GetArray(array->GetName());
    double& error = (*frame.errors)[array->GetName()];
    for (std::size_t i = 0; other != nullptr && i < field.values.size(); ++i) {
      const double value =
          other->GetComponent(static_cast<vtkIdType>(i / field.components), static_cast<int>(i % field.components));
      error = std::max(error, std::abs(value - field.values[i]));
    }
    frame.fields.emplace_back(array->GetName(), std::move(field));
  }
}

}  // namespace

ForeignFrame read_vtk_fields(const fs::path& path, const Grid* target) {
  const VtkData data = load_vtk(path);
  ForeignFrame frame;
  vtkFieldData& about = *data->GetFieldData();
  const auto number = [&](const char* name) {
    vtkDataArray* array = about.GetArray(name);
    return array != nullptr && array->GetNumberOfValues() > 0 ? array->GetComponent(0, 0) : 0;
  };
  frame.time = number("TimeValue");
  frame.step = std::llround(number("step"));
  if (auto* text = vtkStringArray::SafeDownCast(about.GetAbstractArray("case"));
      text != nullptr && text->GetNumberOfValues() > 0)
    frame.case_yaml = text->GetValue(0);

  const bool may_flatten = target != nullptr ? target->dimensions() == 2 : frame.case_yaml.empty();
  const bool has_cell_values = !named_arrays(*data->GetCellData()).empty();
  if (const std::optional<Lattice> lattice = has_cell_values ? find_lattice(*data, may_flatten) : std::nullopt) {
    take_lattice(*data, *lattice, frame);
  } else if (target != nullptr) {
    interpolate_to(*target, data, frame);
  } else {
    throw InputError(path.string() +
                     " has no values on the cells of a rectilinear grid, so it serves only as a reference or a start");
  }
  return frame;
}

}  // namespace millrace
