#include "solver/runtime/player.hpp"
#include "tests/support/catch.hpp"

namespace millrace::test {

TEST_CASE("Loops and branches follow their conditions, and are drawn", "[runtime]") {
  const auto device = open_cpu(1, 1);
  auto* again = device->allocate<Condition>(1);
  auto* odd = device->allocate<Condition>(1);
  int passes = 0;
  int odd_passes = 0;
  Program program(*device);
  program.add(Operation::Kind::kernel, "enter", [&](const Launch&) { again->set(true); });
  program.repeat_while("more", again, [&](Program& body) {
    body.add(Operation::Kind::kernel, "count", [&](const Launch&) { again->set(++passes < 5); });
    body.add(Operation::Kind::kernel, "parity", [&](const Launch&) { odd->set(passes % 2 == 1); });
    body.run_if("odd", odd, [&](Program& branch) {
      branch.add(Operation::Kind::library, "note", [&](const Launch&) { ++odd_passes; });
    });
  });
  make_host_player(program)->play();
  CHECK(passes == 5);
  CHECK(odd_passes == 3);
  CHECK_THAT(to_dot(program, true), says("WHILE more") && says("IF odd") && says("n2 -> n3 [label=\"PDL\""));
  CHECK_THAT(to_dot(program, false), !says("PDL"));
}

TEST_CASE("An older card or driver gets the next best mode, and one line saying so", "[runtime]") {
  const LaunchChoice hopper = choose_launch({}, {.gpu = true, .architecture = 90, .conditional_nodes = true});
  CHECK(hopper.mode == LaunchMode{true, true});
  CHECK(hopper.note.empty());
  const LaunchChoice ampere = choose_launch({}, {.gpu = true, .architecture = 80, .conditional_nodes = true});
  CHECK(ampere.mode == LaunchMode{true, false});
  CHECK_THAT(ampere.note, says("sm_90"));
  const LaunchChoice old_driver = choose_launch({}, {.gpu = true, .architecture = 90, .conditional_nodes = false});
  CHECK(old_driver.mode == LaunchMode{false, false});
  CHECK_THAT(old_driver.note, says("conditional"));
}

}  // namespace millrace::test
