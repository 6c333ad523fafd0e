#include "bench/warp.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "lbm/physics/layout.hpp"
#include "output/chart.hpp"
#include "output/escape.hpp"

namespace lbm::bench {
namespace {

/// A periodic row at the start of memory. Padding puts every other row on the same alignment.
struct StoredRow {
  StoredRow(const Case& setup, std::int64_t row_cells)
      : nx(row_cells),
        slots((nx + kRowAlignment - 1) / kRowAlignment * kRowAlignment * setup.grid.rows() * setup.grid.planes()),
        directions(direction_count(setup.numerics.lattice)),
        word_bytes(storage_bytes(setup.compute.precision)) {}

  /// The byte addresses that the warp starting at `first_x` loads.
  template <class Layout>
  std::vector<std::int64_t> addresses(std::int64_t first_x, int direction) const {
    std::vector<std::int64_t> bytes;
    for (std::int64_t x = first_x; x < std::min(nx, first_x + kWarpThreads); ++x) {
      const std::int64_t from =
          (x - D3Q27::c(direction, 0) + nx) % nx;  // the smaller lattices are its first directions
      bytes.push_back(word_bytes * Layout::index_f(from, direction, slots, directions));
    }
    return bytes;
  }

  std::int64_t nx;
  std::int64_t slots;
  int directions;
  int word_bytes;
};

std::set<std::int64_t> sectors_of(const std::vector<std::int64_t>& addresses) {
  std::set<std::int64_t> sectors;
  for (const std::int64_t address : addresses) sectors.insert(address / kSectorBytes);
  return sectors;
}

constexpr int kDrawingWidth = 1100;
constexpr int kMargin = 12;
constexpr int kLineHeight = 20;
constexpr int kTitleHeight = 30;

/// Draws as much memory as holds the warp's cells, from the first sector that it touches, in `word_bytes` lines.
std::string draw_load(const StoredRow& row, const std::vector<std::int64_t>& addresses, const std::string& name,
                      const std::string& colour, int top) {
  const std::set<std::int64_t> sectors = sectors_of(addresses);
  const std::int64_t first = *sectors.begin();
  const std::int64_t shown = std::int64_t{row.directions} * row.word_bytes;
  const double pitch = static_cast<double>(kDrawingWidth - 2 * kMargin) / row.directions;
  const double per_byte = (pitch - 4) / kSectorBytes;
  const auto box = [&](std::int64_t address, double bytes, const std::string& style) {
    const std::int64_t sector = address / kSectorBytes - first;
    if (sector >= shown) return std::string();
    return fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" {}/>)",
                       kMargin + pitch * static_cast<double>(sector % row.directions) +
                           per_byte * static_cast<double>(address % kSectorBytes),
                       top + kTitleHeight + kLineHeight * (sector / row.directions), per_byte * bytes, kLineHeight - 4,
                       style);
  };

  const std::size_t moved = sectors.size() * kSectorBytes;
  const std::size_t used = addresses.size() * row.word_bytes;
  std::string svg = fmt::format(
      R"(<text x="{}" y="{}"><tspan font-weight="bold">{}</tspan>: {} sectors, so {} bytes move for the {} that are used</text>)",
      kMargin, top + kTitleHeight - 9, escape_markup(name), sectors.size(), moved, used);
  for (std::int64_t sector = first; sector < first + shown; ++sector) {
    svg += box(sector * kSectorBytes, kSectorBytes,
               sectors.contains(sector) ? fmt::format(R"(fill="{}" opacity="0.28")", colour) : R"(fill="#eceef1")");
  }
  for (const std::int64_t address : addresses)
    svg += box(address, 0.85 * row.word_bytes, fmt::format(R"(fill="{}")", colour));
  return svg + '\n';
}

}  // namespace

double sectors_per_load(const Case& setup) {
  const StoredRow row(setup, setup.grid.cells[0]);
  double sectors = 0;
  double loads = 0;
  Layouts::for_each([&]<class Layout>(Layout) {
    if (setup.compute.layout != Layout::kName) return;
    for (std::int64_t x = 0; x < row.nx; x += kWarpThreads) {
      for (int direction = 0; direction < row.directions; ++direction) {
        sectors += static_cast<double>(sectors_of(row.addresses<Layout>(x, direction)).size());
        ++loads;
      }
    }
  });
  return sectors / loads;
}

std::string draw_warp_loads(const Case& setup) {
  const StoredRow row(setup, kWarpThreads);
  const int panel_height = kTitleHeight + kLineHeight * row.word_bytes + 6;
  std::string panels;
  int count = 0;
  Layouts::for_each([&]<class Layout>(Layout) {
    panels += draw_load(row, row.addresses<Layout>(0, 0), Layout::kName, palette_colour(count), count * panel_height);
    ++count;
  });
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" )"
      R"(font-family="system-ui,sans-serif" font-size="14" fill="#222">)"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>{2}</svg>)",
      kDrawingWidth, count * panel_height + kMargin, panels);
}

}  // namespace lbm::bench
