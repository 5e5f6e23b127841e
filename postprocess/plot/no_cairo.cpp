// The canvas in a build without cairo.

#include "postprocess/plot/canvas.hpp"
#include "solver/error.hpp"

namespace millrace {

bool can_draw() { return false; }

std::unique_ptr<Canvas> open_canvas() { throw InputError("this build has no cairo, which pictures need"); }

}  // namespace millrace
