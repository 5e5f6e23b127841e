// Closed outlines in x and y.
#pragma once

#include <filesystem>

#include "solver/case/body.hpp"
#include "solver/geometry/mesh.hpp"

namespace millrace {

std::vector<Point> naca_outline(const NacaForm& naca);

/// A list of points, as aerofoils are published: in Selig's order, once around, or in Lednicer's, along each side from
/// the leading edge. Throws InputError.
std::vector<Point> parse_outline(const std::string& text);
std::vector<Point> read_outline(const std::filesystem::path& file);

/// The solid between two heights. Its triangles face outwards if the outline runs anticlockwise.
Mesh prism(const std::vector<Point>& outline, double low, double high);

}  // namespace millrace
