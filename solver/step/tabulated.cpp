#include "solver/step/tabulated.hpp"

#include "solver/runtime/record.hpp"
#include "solver/step/tables.hpp"

namespace millrace {

template <class T, int Dim>
Tabulated<T, Dim>::Tabulated(Program& prepare, const Geometry<T>& geometry, const Clock* clock,
                             std::span<const Expression> expressions)
    : profiles_{geometry, {}, true, clock, Moment::present()} {
  Device& device = prepare.device();
  for (int i = 0; i < std::ssize(expressions); ++i) {
    const auto [table, profile] = expressions[i].factors(Dim - 1);
    Block block = geometry.layout.own();
    Int3 strides{};
    Offset count = 1;
    for (int d = 0; d < Dim; ++d) {
      if (!table.depends_on(d)) block.extent[d] = 1;
      strides[d] = table.depends_on(d) ? static_cast<int>(count) : 0;
      count *= block.extent[d];
    }
    const ProductField<T> field{device.allocate<T>(geometry.layout.cells[Dim - 1]),
                                device.allocate<T>(count, -Offset{block.first[Dim - 1]} * strides[Dim - 1]), strides};
    const int c = expressions.size() == 1 ? -1 : i;
    profiles_.parts.at(i) = {field, upload_code(device, profile), c};
    profiles_change_ |= profile.depends_on_time();
    tables_.push_back({{field, upload_code(device, table), c}, block, table.depends_on_time()});
  }
  evaluate(prepare, "steady", Moment::present(), true);
}

template <class T, int Dim>
void Tabulated<T, Dim>::evaluate(Program& program, const std::string& name, Moment moment, bool all) const {
  EvaluateFactor<T, Dim> functor = profiles_;
  functor.moment = moment;
  if (all || profiles_change_)
    for_each(program, name + " profile",
             Int3{functor.geometry.layout.cells[Dim - 1], static_cast<int>(tables_.size()), 1}, functor);
  functor.is_profile = false;
  for (const Table& table : tables_) {
    functor.parts[0] = table.part;
    if (all || table.changes) for_each(program, name + " values", table.block, functor);
  }
}

template class Tabulated<float, 2>;
template class Tabulated<float, 3>;
template class Tabulated<double, 2>;
template class Tabulated<double, 3>;

}  // namespace millrace
