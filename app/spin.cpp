// OpenMP's threads spin for milliseconds while they wait. Beside another busy process, the thread that they wait for
// then has no core, and both runs crawl. GNU OpenMP reads its settings as it is loaded, so the program links it
// statically, and this comes first.
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void shorten_spinning() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "500", 0);
}

}  // namespace
