#include "solver/runtime/cores.hpp"

#include "solver/runtime/control_group.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"

namespace millrace::test {
namespace {

cpu_set_t cores_from(int first, int count) {
  cpu_set_t cores{};
  for (int core = first; core < first + count; ++core) CPU_SET(core, &cores);
  return cores;
}

}  // namespace

TEST_CASE("Ranks share the cores that they are bound to, and their quota", "[runtime]") {
  const std::vector sockets{cores_from(0, 12), cores_from(0, 12), cores_from(0, 12), cores_from(12, 12)};
  CHECK(share_of_cores(sockets[0], sockets, {}) == 4);
  CHECK(share_of_cores(sockets[3], sockets, {}) == 12);
  CHECK(share_of_cores(sockets[3], sockets, 8.0) == 2);
  CHECK(share_of_cores(sockets[0], sockets, 0.5) == 1);
}

TEST_CASE("The least limit of a control group and of those above it holds", "[runtime]") {
  const ScratchFolder root;
  const auto put = [&](const std::string& name, const std::string& text) {
    fs::create_directories((root.path() / name).parent_path());
    write_text(root.path() / name, text);
  };
  put("proc/self/cgroup", "0::/pod/job\n");
  put("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  CHECK(!cpu_limit(root.path()));
  put("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  put("sys/fs/cgroup/pod/job/memory.max", "4096\n");
  CHECK(cpu_limit(root.path()) == 2.5);
  CHECK(memory_limit(root.path()) == 4096);

  put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "150000\n");
  put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
  CHECK(cpu_limit(root.path()) == 3);
}

}  // namespace millrace::test
