#include "output/font.hpp"

#include <algorithm>

namespace lbm {
namespace {

// ASCII from the space on, then the box. A point is two hexadecimal digits, x and y, with the baseline at y = 3, small
// letters up to 10 and capitals up to 13. A space lifts the pen. "~" marks the control point of a quadratic curve; two
// in a row imply a point midway between them.
// clang-format off
constexpr std::string_view kGlyphs[] = {
    "", "0d06 0303", "0d0b 2d2b", "3d13 6d43 1a7a 0666",                                            //   ! " #
    "6b~5c3c~0c0a~0838~6866~6434~1405 3e32", "138d 2d~4d~49~09~0d2d 77~97~93~53~5777",              // $ %
    "732a~0d3d~6d4a27~04~3276~7778", "0d0b", "2e~0b08~0421", "0e~2b28~2401",                        // & ' ( )
    "2d28 0c49 094c", "0868 3b35", "1402", "0747", "0303", "024e",                                  // * + , - . /
    "3d~6d68~6333~0308~0d3d", "0b3d33 0363", "0b~1d3d~6d6a~68360363",                               // 0 1 2
    "0c~1d3d~6d6b~6828~6866~6333~1304", "535d0676", "6d1d08~2939~6966~6333~1304",                   // 3 4 5
    "5d~0d07~0333~6366~6939~1907", "0d6d23", "38~0a0b~0d3d~6d6b~6a38~0705~0333~6365~6738",          // 6 7 8
    "13~6369~6d3d~0d0a~0737~5769", "0909 0303", "1919 1402", "6b0865", "0969 0666", "0b6805",       // 9 : ; < = >
    "0c~1d3d~6d~6a~3836 3333", "6a65~9498~9d5d~0d08~035363 69~3a~26~5467",                          // ? @
    "034d83 1676", "030d3d~6d6b~6838 0838~7876~733303", "7c~6d4d~0d08~0343~6374",                   // A B C
    "030d3d~7d78~733303", "6d0d0363 0858", "6d0d03 0858", "7c~6d4d~0d08~0343~63747848",             // D E F G
    "030d 737d 0878", "030d", "4d46~4323~0304", "030d 6d07 2963", "0d0363", "030d458d83",           // H I J K L M
    "030d737d", "4d~8d~83~03~0d4d", "030d3d~6d~673707", "4d~8d~83~03~0d4d 5582",                    // N O P Q
    "030d3d~6d~683808 3863", "6c~5d3d~0d0b~0938~6765~6333~1304", "0d8d 4d43",                       // R S T
    "0d07~03~73777d", "0d438d", "0d336c93cd", "0d73 7d03", "0d488d 4843", "0d7d0373",               // U V W X Y Z
    "2e0e0121", "0e42", "0e2e2101", "0a3d6a", "0262", "0e1c",                                       // [ \ ] ^ _ `
    "19~2a3a~6a6863 6737~0705~0323~5365", "0e03 08~1a3a~6a~6333~1305", "59~4a3a~0a~0333~4354",      // a b c
    "6e63 68~5a3a~0a~0333~5365", "0767~6a3a~0a~0333~5364", "4e~1e1b13 0a4a",                        // d e f
    "6a63~6030~2011 68~5a3a~0a~0333~5365", "0e03 08~1a3a~6a6763", "0a03 0d0d",                      // g h i
    "2a22~2000 2d2d", "0e03 5a06 2753", "0e03", "0a03 08~1a3a~5a5853 58~6a8a~aaa8a3",               // j k l m
    "0a03 08~1a3a~6a6763", "3a~6a~63~03~0a3a", "0a00 08~1a3a~6a~6333~1305",                         // n o p
    "6a60 68~5a3a~0a~0333~5365", "0a03 07~1a4a", "59~4a2a~0a08~0727~5655~5333~1304",                // q r s
    "1c15~1343 0a4a", "0a06~0333~5365 6a63", "0a336a", "0a235a83aa", "0a63 6a03",                   // t u v w x
    "0a33 6a33~2000", "0a6a0363", "3e~1e~18~0808~18~1131", "0e01", "0e~2e~28~3838~28~2101",         // y z { | }
    "07~19~5668", "0353590903"};
// clang-format on
static_assert(std::size(kGlyphs) == 96);

constexpr float kGap = 2.7F;
constexpr float kSpace = 4.5F;

Pixel point_at(std::string_view glyph, std::size_t at) {
  const auto digit = [](char c) { return static_cast<float>(c <= '9' ? c - '0' : c - 'a' + 10); };
  return {digit(glyph[at]), 3 - digit(glyph[at + 1])};
}

void curve_to(Path& path, Pixel control, Pixel end) {
  const Pixel start = path.back();
  for (int i = 1; i <= 6; ++i) {
    const float t = static_cast<float>(i) / 6;
    path.push_back((1 - t) * (1 - t) * start + 2 * t * (1 - t) * control + t * t * end);
  }
}

std::vector<Path> strokes_of(std::string_view glyph) {
  std::vector<Path> strokes(1);
  for (std::size_t at = 0; at < glyph.size();) {
    if (glyph[at] == ' ') {
      strokes.emplace_back();
      at += 1;
    } else if (glyph[at] == '~') {
      const Pixel control = point_at(glyph, at + 1);
      at += 3;
      curve_to(strokes.back(), control,
               glyph[at] == '~' ? 0.5F * (control + point_at(glyph, at + 1)) : point_at(glyph, at));
    } else {
      strokes.back().push_back(point_at(glyph, at));
      at += 2;
    }
  }
  return strokes;
}

}  // namespace

Lettering letter(std::string_view text, float height) {
  const float scale = height / 10;
  Lettering lettering;
  float left = 0;
  for (const unsigned char c : text) {
    if ((c & 0xc0) == 0x80) continue;  // the rest of a UTF-8 sequence
    float right = c == ' ' ? kSpace - kGap : 0;
    for (Path& stroke : strokes_of(kGlyphs[c >= ' ' && c < 127 ? c - ' ' : 95])) {
      // A dot needs more ink than the pen's tip.
      if (stroke.size() == 2 && (stroke[0] - stroke[1]).length() == 0) stroke[1].y -= 0.7F;
      for (Pixel& point : stroke) {
        right = std::max(right, point.x);
        point = scale * (point + Pixel{left, 0});
      }
      lettering.strokes.push_back(std::move(stroke));
    }
    lettering.width = scale * (left + right);
    left += right + kGap;
  }
  return lettering;
}

}  // namespace lbm
