// Records the transport of a case's scalars. With none, nothing is recorded.
#pragma once

#include "solver/step/boundaries.hpp"
#include "solver/terms/scalars/scalar_tables.hpp"

namespace millrace {

template <class T, int Dim>
class Scalars {
 public:
  /// `problem` is the plan's, with its axes reordered. `spare` is an array that advance() may overwrite. A launch may
  /// collect this many history `rows`.
  Scalars(Program& prepare, const Plan& plan, const Problem& problem, const Fields<T>& fields,
          const Boundaries<T, Dim>& boundaries, T* spare, int rows);

  void initialise(Program& program) const;
  void resume(Program& program) const;

  /// One stage, with the velocity that it starts from. The first also notes the largest change.
  void advance(Program& program, int stage) const;

  /// Adds to the fields' acceleration, as the stage starts.
  void add_buoyancy(Program& program, int stage) const;

  /// Fills the fluxes of the history row that `clock` is about to count.
  void measure(Program& program, const Clock* clock) const;

  int words_moved() const;

  /// Between steps.
  std::vector<T*> values() const;
  const double* flux_rows() const { return flux_rows_; }
  int flux_count() const { return flux_count_; }

 private:
  struct Carried {
    Scalar scalar;
    ScalarTables tables;
    std::array<T*, wray::stages> inputs;  ///< of each stage, which writes the next one's
    T* carried;
    T* source;
    Bytecode source_code;
    std::unique_ptr<Helmholtz<T>> helmholtz;  ///< null if its diffusion is explicit
  };

  void evaluate(Program& program, const Carried& one, const Bytecode& code, T* result, int stage,
                bool is_given = false) const;
  void transport(Program& program, const Carried& one, int stage) const;

  const Layout& cells() const { return fields_.geometry.layout; }

  Plan plan_;
  const Problem& problem_;
  const Fields<T>& fields_;
  const Boundaries<T, Dim>& boundaries_;
  std::vector<Carried> scalars_;
  std::vector<int> flux_boundaries_;
  int flux_count_;
  double* flux_rows_;
};

}  // namespace millrace
