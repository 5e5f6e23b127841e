#include <png.h>

#include <memory>

#include "solver/error.hpp"
#include "solver/geometry/voxels.hpp"

namespace millrace {

Voxels parse_png(std::string_view bytes) {
  constexpr double most_pixels = 1 << 28;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_imagep)> owner(&image, png_image_free);
  const auto require = [&](int succeeded) {
    if (succeeded == 0) throw InputError(std::string("the file is damaged, or no PNG: ") + image.message);
  };
  require(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  if (static_cast<double>(image.width) * image.height > most_pixels) throw InputError("it has over 2^28 pixels");
  image.format = PNG_FORMAT_RGB | (image.format & PNG_FORMAT_FLAG_LINEAR);  // 16 bits stay 16
  std::vector<std::uint8_t> pixels(PNG_IMAGE_SIZE(image));                  // what is transparent stays black
  const auto bottom_up = -static_cast<png_int_32>(PNG_IMAGE_ROW_STRIDE(image));
  require(png_image_finish_read(&image, nullptr, pixels.data(), bottom_up, nullptr));

  Voxels voxels{2, {static_cast<int>(image.width), static_cast<int>(image.height), 1}, {}};
  const std::ptrdiff_t size = std::ssize(pixels) / voxels.count[0] / voxels.count[1];
  for (auto pixel = pixels.begin(); pixel != pixels.end(); pixel += size)
    voxels.solid.push_back(std::count(pixel, pixel + size, 0) < size);
  return voxels;
}

}  // namespace millrace
