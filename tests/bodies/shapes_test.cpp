// Geometry as people have it: sheets, slits, doubled faces, outlines and images.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "solver/error.hpp"
#include "solver/geometry/outline.hpp"
#include "solver/geometry/report.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"

namespace millrace::test {
namespace {

const char* const tank_yaml = R"(domain:
  x: {range: [-1, 2], cells: 24}
  y: {range: [-1, 2], cells: 24}
  z: {range: [-1, 2], cells: 24}
fluid: {viscosity: 0.1}
boundaries: {x: periodic, y: wall, z: wall}
time: {max_steps: 5}
)";

/// A body from a file, on the grid.
struct Laid {
  Laid(const std::string& name, const std::string& bytes, const std::string& keys, const std::string& yaml = tank_yaml)
      : setup(
            (write_text(folder.path() / name, bytes),
             make_case(yaml, {fmt::format("bodies.part={{file: '{}', {}}}", (folder.path() / name).string(), keys)}))),
        solid(setup),
        report(report_body(setup, solid, 0)),
        warnings(fmt::format("{}", fmt::join(body_warnings(solid, 0, report), "\n"))) {}
  explicit Laid(const Mesh& mesh, const std::string& keys = "")
      : Laid("part.obj", obj_text(mesh), "type: mesh, " + keys) {}

  ScratchFolder folder;
  Case setup;
  BodyGeometry solid;
  BodyReport report;
  std::string warnings;
};

std::uint32_t digest_of(const std::string& body, const std::string& yaml = tank_yaml) {
  return BodyGeometry(make_case(yaml, {"bodies.part={" + body + "}"})).mask.digest();
}

Mesh sheet(int rows, int columns, const std::function<Point(double, double)>& place) {
  Mesh mesh;
  for_each_index({rows, columns, 1}, [&](Int3 at) {
    const auto corner = [&](int i, int j) { return place(1.0 * (at[0] + i) / rows, 1.0 * (at[1] + j) / columns); };
    mesh.add(corner(0, 0), corner(1, 0), corner(1, 1));
    mesh.add(corner(0, 0), corner(1, 1), corner(0, 1));
  });
  return mesh;
}

Mesh joined(Mesh mesh, const Mesh& more) {
  for (const auto& [a, b, c] : more.triangles) mesh.add(more.vertices[a], more.vertices[b], more.vertices[c]);
  return mesh;
}

Mesh back_of(Mesh mesh) {
  for (auto& triangle : mesh.triangles) std::swap(triangle[0], triangle[1]);
  return mesh;
}

constexpr Bounds unit_cube{{0.03, 0.03, 0.03}, {1.03, 1.03, 1.03}};

}  // namespace

TEST_CASE("The ground below a sheet is solid, also where the sheet has a hole", "[bodies]") {
  Mesh valley = sheet(6, 6, [](double s, double t) { return Point{3 * s - 1, 3 * t - 1, std::abs(2 * t - 1)}; });
  const std::uint32_t expected = digest_of("type: implicit, expression: z - abs(2*y - 1)/3");
  for (const Mesh& mesh : {valley, back_of(valley), joined(valley, back_of(valley))}) {
    const Laid ground(mesh, "fill: below");
    CHECK_THAT(ground.report.volume, WithinRel(9 * 1.5, 5e-3));
    CHECK(ground.solid.mask.digest() == expected);
    CHECK_THAT(ground.warnings, !says("watertight"));
  }
  CHECK_THAT(Laid(valley).warnings, says("`fill: below`"));
  valley.triangles.erase(valley.triangles.begin() + 16);
  const Laid holed(valley, "fill: below");
  CHECK(holed.solid.mask.digest() == expected);
  CHECK_THAT(holed.warnings, says("3 open edges"));
  CHECK_THROWS_WITH(Laid(cube_mesh(unit_cube), "fill: below"), says("is closed"));
}

TEST_CASE("A sail has no inside, and lets nothing through", "[bodies][device]") {
  const double belly = GENERATE(0.0, 0.4);
  const Mesh sail =
      sheet(9, 9, [&](double s, double t) { return Point{0.5 + belly * std::sin(3 * s), 4 * s - 1.5, 4 * t - 1.5}; });
  const Laid laid(
      "sail.obj", obj_text(sail), "type: mesh, fill: none",
      make_case(tank_yaml, {"boundaries={x_min: {type: pressure, value: 2}, x_max: pressure, y: wall, z: wall}"}).yaml);
  CHECK(laid.report.volume == 0);
  CHECK(laid.warnings.empty());
  const History row = solve(laid.setup).rows.back();
  CHECK(row["max_velocity"] < 1e-6);
  CHECK_THAT(row["part.fx"], WithinRel(2 * 9.0, 1e-5));
  CHECK_THROWS_WITH(Laid(sail, "fill: none, invert: true"), says("has no inside"));
}

TEST_CASE("A skin with open ends and a slit keeps its volume", "[bodies]") {
  using std::numbers::pi;
  const double gap = GENERATE(0.002, 0.1);
  const int stations = GENERATE(1, 17);
  const Mesh skin = sheet(60, stations, [&](double s, double t) {
    const double angle = std::lerp(gap, 2 * pi - gap, s);
    return Point{0.5 + 0.7 * std::cos(angle), 0.5 + 0.3 * std::sin(angle), 2 * t - 0.5};
  });
  CHECK_THAT(Laid(skin).report.volume, WithinRel(2 * pi * 0.7 * 0.3, 5e-3));
}

TEST_CASE("A face that is given for both its sides counts once, and a wall between two parts not at all", "[bodies]") {
  const Mesh whole = cube_mesh(unit_cube, 2);
  Mesh some = whole;
  some.triangles.resize(11);
  const Mesh halves =
      joined(cube_mesh({unit_cube.low, {0.5, 1.03, 1.03}}), cube_mesh({{0.5, 0.03, 0.03}, unit_cube.high}));
  for (const Mesh& mesh : {joined(whole, back_of(whole)), joined(whole, back_of(some)), halves}) {
    const Laid laid(mesh);
    CHECK_THAT(laid.report.volume, WithinRel(1, 1e-9));
    CHECK(laid.solid.mask.digest() == Laid(whole).solid.mask.digest());
    CHECK(laid.warnings.empty());
  }
}

TEST_CASE("A face or a hole that is not convex leaves no wall in its notch", "[bodies]") {
  const std::vector<Point> outline{{1.2, 1, 0}, {0.6, 0.2, 0}, {0.1, 0.9, 0}, {0, 0, 0}, {1.1, -0.2, 0}};
  std::string tube;
  for (const double z : {0.03, 1.03}) {
    for (const Point& point : outline) tube += fmt::format("v {} {} {}\n", point[0], point[1], z);
  }
  for (int i = 0; i < 5; ++i) tube += fmt::format("f {} {} {} {}\n", i + 1, (i + 1) % 5 + 1, (i + 1) % 5 + 6, i + 6);
  for (const char* ends : {"", "f 1 5 4 3 2\nf 6 7 8 9 10\n"}) {
    const Laid laid("part.obj", tube + ends, "type: mesh");
    CHECK(laid.solid.bodies[0].inside(2, {0.6, 0.5, 0}).empty());
    CHECK(laid.solid.bodies[0].inside(2, {0.6, 0.1, 0}).size() == 1);
  }
}

TEST_CASE("A mesh that is turned, moved, mirrored, divided and flipped gives the same solid", "[bodies]") {
  const unsigned seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  const auto number = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const double notch = number(0.1, 0.6);
  const Mesh original =
      prism({{0, 0, 0}, {1.1, -0.2, 0}, {1.2, 1, 0}, {0.6, notch, 0}, {0.1, 0.9, 0}}, number(-0.3, 0), 1.1);

  Body back;  // the file holds the mesh where this placement finds it
  back.rotation = {{number(-1, 1), number(-1, 1), 1}, number(0, 360), {}};
  back.rotation.axis = (1 / norm(back.rotation.axis)) * back.rotation.axis;
  back.translation = {number(-5e5, 5e5), number(-9, 9), number(-9, 9)};
  const bool is_mirrored = seed % 2 == 1;
  const auto stored = [&](Point point) {
    if (is_mirrored) point[1] = 1 - point[1];
    return Placement(back).undo(point);
  };
  Mesh mesh;
  for (const auto& triangle : original.triangles) {
    const auto corner = [&](int i) { return original.vertices[triangle[i % 3]]; };
    const double share = number(0.1, 0.45);
    const Point inside = share * (corner(0) + corner(1)) + (1 - 2 * share) * corner(2);
    for (int i = 0; i < 3; ++i) {
      const bool is_flipped = seed % 3 != 0 && random() % 2 == 0;
      mesh.add(stored(corner(is_flipped ? i + 1 : i)), stored(corner(is_flipped ? i : i + 1)), stored(inside));
    }
  }
  std::ranges::shuffle(mesh.triangles, random);
  const Laid moved(
      mesh, fmt::format("rotate: {{axis: [{}], degrees: {}}}, translate: [{}]", fmt::join(back.rotation.axis, ", "),
                        back.rotation.degrees, fmt::join(back.translation, ", ")));
  const Laid expected(original);
  CHECK_THAT(moved.report.volume, WithinRel(expected.report.volume, 1e-3));
  CHECK(moved.solid.links.size() == expected.solid.links.size());
  int differences = 0;
  for (int c = 0; c < 3; ++c) {
    for_each_index({24, 23, 23}, [&](Int3 at) {
      const Int3 image{at[0], is_mirrored ? (c == 1 ? 22 : 23) - at[1] : at[1], at[2]};
      differences += static_cast<int>(moved.solid.mask.owner(c, image) != expected.solid.mask.owner(c, at));
    });
  }
  CHECK(differences == 0);
}

TEST_CASE("An aerofoil's points are read as they are published", "[bodies]") {
  const auto area = [](const std::string& text) {
    const std::vector<Point> points = parse_outline(text);
    double sum = 0;
    for (std::size_t i = 0; i < points.size(); ++i) sum += cross(points[i], points[(i + 1) % points.size()])[2] / 2;
    return sum;
  };
  for (const char* text : {"E 387\n1 0\n0.5 0.2\n0 0\n0.5 0.1\n1 0\n", "2412\n  1.0\t0.\n.5 .2\n0 0\n5D-1 +1.0e-1\n\n",
                           "NACA 0012 12%\n3. 3.\n\n0 0\n0.5 0.2\n1 0\n\n0 0\n0.5 0.1\n1 0",
                           "0 0\n0.5 0.2\n1 0\n0 0\n0.5 0.1\n1 0", "x,y\n1,0\n0.5,0.2\n0,0\n0.5, 0.1\nthe end",
                           "1;0\n0,5;0,2 # crest\n0;0\n0,5;0,1", "wing\n-2 3 -2 3\n1 0\n0.5 0.2 0\n0 0\n0.5 0.1"}) {
    CAPTURE(text);
    CHECK_THAT(area(text), WithinAbs(0.05, 1e-12));
  }
  CHECK_THROWS_WITH(area("wing\n1 0\n0.5 ......\n0 0\n0.5 0.1"), says("line 3"));
  for (const std::string bad : {"n/a,0", "1 (0.01)", "#DIV/0!,0", ",0", "1 0.01-"}) {
    CHECK_THROWS_WITH(area("x,y\n" + bad + "\n0.5 0.2\n0 0\n0.5 0.1"), says("line 2"));
    CHECK_THROWS_WITH(area("x,y\n0.5 0.2\n0 0\n0.5 0.1\n" + bad), says("line 5"));
  }
  CHECK_THROWS_WITH(area("wing\n1 0\n0 0"), says("three points"));
  std::string short_of_one = "wing\n8. 8.\n";
  for (int i = 0; i < 15; ++i) short_of_one += fmt::format("{} {}\n", i % 8 / 7.0, i / 200.0);
  CHECK_THROWS_WITH(area(short_of_one), says("announces 8 and 8 points"));
}

TEST_CASE("A polygon runs either way round, and without end along z", "[bodies]") {
  const std::uint32_t expected = digest_of("type: box, min: [0.03, 0.2, -9], max: [0.9, 1.3, 9]");
  CHECK(digest_of("type: polygon, points: [[0.03, 0.2], [0.9, 0.2], [0.9, 1.3], [0.03, 1.3]]") == expected);
  CHECK(Laid("wing.dat", "box\r\n0.3 2\r\n0.3 13\r\n9 13\r\n9 2\r\n0.3 2", "type: polygon, scale: 0.1")
            .solid.mask.digest() == expected);
  const Laid dented("dented.csv", "0.1,0.1\n0.9,0.1\n0.9,0.9\n0.5,0.3\n0.1,0.9", "type: polygon", cavity_yaml);
  CHECK_THAT(dented.report.volume, WithinRel(0.64 - 0.24, 1e-3));
  CHECK_THROWS_WITH(Laid("wing.dat", "1 0\n0 1\n0 0", "type: mesh"), says("`type: polygon`"));
}

TEST_CASE("Voxels make the solid of their boxes, however they are placed", "[bodies]") {
  const std::string placement =
      GENERATE("", "invert: true", "rotate: {axis: y, degrees: 90, about: [0.5, 0, 0.5]}",
               "scale: 0.8, rotate: {axis: [1, 2, 3], degrees: 40}, translate: [1.4, 0, 0.1]");
  CAPTURE(placement);
  const std::string image =
      npy_bytes({3, 4, 6}, [](Int3 at) { return at[0] >= 1 && at[0] < 5 && at[1] >= 1 && at[2] < 2; });
  const Laid laid("rock.npy", image, "type: voxels, spacing: [0.25, 0.3, 0.5], origin: [-0.25, -0.1, 0], " + placement);
  CHECK(laid.solid.mask.digest() == digest_of("type: box, min: [0, 0.2, 0], max: [1, 1.1, 1], " + placement));
  CHECK(laid.report.lost.count == 0);
  CHECK_THROWS_WITH(Laid("rock.npy", image, "type: voxels, spacing: 1", cavity_yaml), says("has 3 axes"));
  for (std::size_t size = 0; size < image.size(); size += 7)
    CHECK_THROWS_AS(parse_npy(image.substr(0, size)), InputError);
}

TEST_CASE("An image that fills a periodic box flows alike wherever it is cut", "[bodies][device]") {
  const std::string yaml =
      make_case(cavity_yaml, cells(16) + "boundaries={x: periodic, y: periodic}" + "forcing.acceleration=[1, 0.4]" +
                                 "time={dt: 0.002, max_steps: 10}")
          .yaml;
  const bool is_inverted = GENERATE(false, true);
  const auto energy = [&](int shift) {
    const std::string image = npy_bytes({16, 16}, [&](Int3 at) {
      const int i = (at[0] + shift) % 16;
      return is_inverted != (i < 6 && (at[1] + shift) % 16 < 4 + i);
    });
    const Laid laid("rock.npy", image, fmt::format("type: voxels, spacing: 1/16, invert: {}", is_inverted), yaml);
    return solve(make_case(laid.setup.yaml, {"solver.tolerance=1e-12"})).rows.back()["kinetic_energy"];
  };
  const double expected = energy(12);
  for (const int shift : {0, 3, 6}) CHECK_THAT(energy(shift), WithinRel(expected, 1e-5));
}

}  // namespace millrace::test
