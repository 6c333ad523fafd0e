#pragma once

#include <string_view>
#include <vector>

#include "output/canvas.hpp"

namespace lbm {

/// Text as pen strokes, with the left end of its baseline at (0, 0).
struct Lettering {
  std::vector<Path> strokes;
  float width = 0;
};

/// `height` is that of a capital, in pixels. A character outside ASCII becomes a small box.
Lettering letter(std::string_view text, float height);

}  // namespace lbm
