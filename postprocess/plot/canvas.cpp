#include "postprocess/plot/canvas.hpp"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>

#include <array>
#include <cmath>
#include <cstring>
#include <numbers>

#include "solver/case/spelling.hpp"
#include "solver/case/text.hpp"
#include "solver/error.hpp"

namespace millrace {
namespace {

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;
using Context = std::unique_ptr<cairo_t, decltype(&cairo_destroy)>;

cairo_status_t append(void* bytes, const unsigned char* data, unsigned length) {
  static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
  return CAIRO_STATUS_SUCCESS;
}

/// Keeps the drawing as a list of operations, since the page's size is known only at the end.
class CairoCanvas final : public Canvas {
 public:
  CairoCanvas() {
    cairo_select_font_face(cairo(), "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo(), options);
    cairo_font_options_destroy(options);
    cairo_set_line_join(cairo(), CAIRO_LINE_JOIN_ROUND);
  }

  void stroke(const Polyline& line, const Pen& pen) override {
    constexpr std::array dashes{4.0, 2.5};
    for (const Spot& spot : line) cairo_line_to(cairo(), spot.x, spot.y);
    set_colour(pen.colour);
    cairo_set_line_width(cairo(), pen.width);
    cairo_set_dash(cairo(), dashes.data(), pen.is_dashed ? dashes.size() : 0, 0);
    cairo_stroke(cairo());
  }

  void fill(const std::vector<Polyline>& shapes, Colour colour) override {
    for (const Polyline& shape : shapes) {
      cairo_new_sub_path(cairo());
      for (const Spot& spot : shape) cairo_line_to(cairo(), spot.x, spot.y);
    }
    set_colour(colour);
    cairo_fill(cairo());
  }

  void paint(const Image& image, const Rectangle& place) override {
    const Surface source(cairo_image_surface_create(CAIRO_FORMAT_RGB24, image.width, image.height),
                         cairo_surface_destroy);
    if (cairo_surface_status(source.get()) != CAIRO_STATUS_SUCCESS) throw std::bad_alloc();
    auto* pixels = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(source.get()));
    for (const std::uint32_t pixel : image.pixels) *pixels++ = pixel | 0xff000000;
    cairo_surface_mark_dirty(source.get());
    clip(place, [&] {
      cairo_translate(cairo(), place.left, place.top);
      cairo_scale(cairo(), place.width / image.width, place.height / image.height);
      cairo_set_source_surface(cairo(), source.get(), 0, 0);
      cairo_pattern_set_extend(cairo_get_source(cairo()), CAIRO_EXTEND_PAD);
      cairo_pattern_set_filter(cairo_get_source(cairo()), CAIRO_FILTER_BILINEAR);
      cairo_paint(cairo());
    });
  }

  void write(const std::string& text, Spot spot, const Lettering& lettering) override {
    constexpr double capital_height = 0.73;
    const double width = text_width(text, lettering.size);
    cairo_save(cairo());
    cairo_translate(cairo(), spot.x, spot.y);
    if (!lettering.is_upright) cairo_rotate(cairo(), -std::numbers::pi / 2);
    cairo_move_to(cairo(), -lettering.anchor.x * width, (1 - lettering.anchor.y) * capital_height * lettering.size);
    set_colour({});
    cairo_show_text(cairo(), as_utf8(text).c_str());
    cairo_new_path(cairo());
    cairo_restore(cairo());
  }

  double text_width(const std::string& text, double size) override {
    cairo_text_extents_t extents{};
    cairo_set_font_size(cairo(), size);
    cairo_text_extents(cairo(), as_utf8(text).c_str(), &extents);
    return extents.x_advance;
  }

  void clip(const Rectangle& place, const std::function<void()>& draw) override {
    cairo_save(cairo());
    cairo_rectangle(cairo(), place.left, place.top, place.width, place.height);
    cairo_clip(cairo());
    draw();
    cairo_restore(cairo());
  }

  void save(const fs::path& path, double width, double height, int pixels) override {
    const std::string kind = lower_case(path.extension().string());
    const double scale = kind == ".png" ? pixels / width : 1;
    std::string bytes;
    Surface page(nullptr, cairo_surface_destroy);
    if (kind == ".png")
      page.reset(cairo_image_surface_create(CAIRO_FORMAT_RGB24, pixels, static_cast<int>(std::ceil(scale * height))));
    if (kind == ".pdf") page.reset(cairo_pdf_surface_create_for_stream(append, &bytes, width, height));
    if (kind == ".svg") page.reset(cairo_svg_surface_create_for_stream(append, &bytes, width, height));
    if (!page) throw InputError(path.string() + ": a picture's name must end in .png, .pdf or .svg");

    const Context printer(cairo_create(page.get()), cairo_destroy);
    cairo_set_source_rgb(printer.get(), 1, 1, 1);
    cairo_paint(printer.get());
    cairo_scale(printer.get(), scale, scale);
    cairo_set_source_surface(printer.get(), drawing_.get(), 0, 0);
    cairo_paint(printer.get());
    if (kind == ".png") cairo_surface_write_to_png_stream(page.get(), append, &bytes);
    cairo_surface_finish(page.get());
    for (const cairo_status_t status : {cairo_status(cairo()), cairo_status(printer.get())}) {
      if (status != CAIRO_STATUS_SUCCESS)
        throw MachineError("cannot draw " + path.string() + ": " + cairo_status_to_string(status));
    }
    write_text(path, bytes);
  }

 private:
  cairo_t* cairo() const { return context_.get(); }
  void set_colour(Colour colour) const {
    cairo_set_source_rgba(cairo(), colour.red, colour.green, colour.blue, colour.opacity);
  }

  Surface drawing_{cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, nullptr), cairo_surface_destroy};
  Context context_{cairo_create(drawing_.get()), cairo_destroy};
};

}  // namespace

bool can_draw() { return true; }

std::unique_ptr<Canvas> open_canvas() { return std::make_unique<CairoCanvas>(); }

}  // namespace millrace
