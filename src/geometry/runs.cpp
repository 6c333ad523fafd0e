#include "geometry/runs.hpp"

#include <algorithm>

namespace lbm::geometry {

void unite(Runs& runs, const Grid& grid) {
  const auto earlier = [](const Run& a, const Run& b) { return a.begin < b.begin; };
  if (!std::is_sorted(runs.begin(), runs.end(), earlier)) std::sort(runs.begin(), runs.end(), earlier);
  std::size_t kept = 0;
  for (const Run run : runs) {
    const std::uint32_t reached = kept > 0 ? runs[kept - 1].end : 0;
    if (run.begin < reached || (run.begin == reached && reached % grid.cells[0] != 0)) {
      runs[kept - 1].end = std::max(reached, run.end);
    } else {
      runs[kept++] = run;
    }
  }
  runs.resize(kept);
}

Runs complement(const Runs& runs, const Grid& grid) {
  const auto width = static_cast<std::uint32_t>(grid.cells[0]);
  Runs gaps;
  auto next = runs.begin();
  for (std::uint32_t first = 0; first < grid.plane_cells(); first += width) {
    std::uint32_t begin = first;
    for (; next != runs.end() && next->begin < first + width; ++next) {
      if (begin < next->begin) gaps.push_back({begin, next->begin});
      begin = next->end;
    }
    if (begin < first + width) gaps.push_back({begin, first + width});
  }
  return gaps;
}

bool contains(const Runs& runs, std::uint32_t cell) {
  const auto run = std::partition_point(runs.begin(), runs.end(), [cell](const Run& r) { return r.end <= cell; });
  return run != runs.end() && run->begin <= cell;
}

std::int64_t count_cells(const Runs& runs) {
  std::int64_t count = 0;
  for (const Run& run : runs) count += run.end - run.begin;
  return count;
}

}  // namespace lbm::geometry
