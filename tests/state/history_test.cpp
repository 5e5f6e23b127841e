#include "solver/state/history_table.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("Each column of the history must be bound once, by a name that it has", "[flow]") {
  const auto device = open_cpu(1, 1);
  HistoryTable table(*device, {"step", "lift", "drag"});
  CHECK(table.bind("drag") == 2);
  CHECK_THROWS_WITH(table.bind("drag"), says("'drag'"));
  CHECK_THROWS_WITH(table.bind("thrust"), says("'thrust'"));
  CHECK(table.bind("step") == 0);
  CHECK_THROWS_WITH(table.require_all_bound(), says("lift"));
  CHECK(table.bind_share("lift") == 1);
  CHECK_NOTHROW(table.require_all_bound());
}

}  // namespace millrace::test
