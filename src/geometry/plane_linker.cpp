#include "geometry/plane_linker.hpp"

#include <bit>

namespace lbm::geometry {
namespace {

constexpr float kHalfWay = 0.5F;
constexpr float kSmallestFraction = 1e-6F;

constexpr bool has(Links links, int link) { return (links >> link & 1U) != 0; }

std::int64_t wrapped(std::int64_t index, std::int64_t count) { return (index + count) % count; }

/// Looks at the faces of `first_axis` and the axes after it.
bool lies_on_face(const Grid& grid, const CellIndex& cell, int first_axis) {
  for (int a = first_axis; a < grid.dimensions; ++a) {
    if (cell[a] == 0 || cell[a] == grid.cells[a] - 1) return true;
  }
  return false;
}

}  // namespace

void PlaneLinker::Contacts::add(int link, std::uint32_t new_body, float new_fraction) {
  if (has(links, link) && std::pair(fraction[link], body[link]) <= std::pair(new_fraction, new_body)) return;
  links |= 1U << link;
  body[link] = new_body;
  fraction[link] = new_fraction;
}

PlaneLinker::PlaneLinker(const Case& setup, const Solids& solids)
    : grid_(setup.grid), solids_(solids), faces_(setup), directions_(direction_count(setup.numerics.lattice)) {}

PlaneLinks PlaneLinker::link(std::int64_t plane) {
  move_to(plane);
  const Crossings crossings = crossings_of_whole_links();
  mark_cells_near_bodies(crossings);

  result_ = {};
  result_.codes.resize(grid_.plane_cells());
  codes_of_records_.clear();
  std::span<const Crossing> remaining = crossings;
  for (std::int64_t row = 0; row < grid_.rows(); ++row) link_row(row, remaining);

  if (solids_.bodies().size() > 1) {
    std::stable_sort(result_.bodies.begin(), result_.bodies.end(),
                     [](const BodyLinks& a, const BodyLinks& b) { return a.body < b.body; });
  }
  result_.bodies.shrink_to_fit();
  result_.records.shrink_to_fit();
  return std::move(result_);
}

std::shared_ptr<const PlaneLinker::Slice> PlaneLinker::slice_of(std::int64_t plane) const {
  for (const auto& kept : slices_) {
    if (kept && kept->plane == plane) return kept;
  }
  Slice slice{plane, std::vector<std::uint32_t>(grid_.plane_cells()), solids_.crossings(plane)};
  for (const BodyRuns& solid : solids_.in_plane(plane)) {
    for (const Run& run : solid.runs) std::fill_n(&slice.owners[run.begin], run.end - run.begin, solid.body + 1);
  }
  return std::make_shared<const Slice>(std::move(slice));
}

void PlaneLinker::move_to(std::int64_t plane) {
  plane_ = plane;
  if (solids_.bodies().empty()) return;
  slices_ = {slice_of(wrapped(plane - 1, grid_.planes())), slice_of(plane),
             slice_of(wrapped(plane + 1, grid_.planes()))};
}

std::uint32_t PlaneLinker::number_in_plane(const CellIndex& cell) const {
  return static_cast<std::uint32_t>(cell[0] + (grid_.dimensions == 3 ? grid_.cells[0] * cell[1] : 0));
}

std::uint32_t PlaneLinker::owner_at(const Route& route) const {
  return slices_[1] ? slices_[1 + route.plane_step]->owners[number_in_plane(route.cell)] : 0;
}

/// The crossings of both halves of the links of this plane's fluid cells, ordered by cell.
Crossings PlaneLinker::crossings_of_whole_links() const {
  Crossings whole;
  if (!slices_[1]) return whole;
  const std::vector<std::uint32_t>& owners = slices_[1]->owners;
  for (int step = -1; step <= 1; ++step) {
    const Slice& slice = *slices_[1 + step];
    for (const Crossing& half : slice.crossings) {
      if (step != 0 && kDirections[half.link][grid_.dimensions - 1] != step) continue;
      const Route route = faces_.route(grid_.index_of(slice.plane * grid_.plane_cells() + half.cell), half.link);
      const bool counts = solids_.bodies()[half.body].separates_fluid();
      if (step == 0 && owners[half.cell] == 0 && (counts || owner_at(route) != 0)) whole.push_back(half);
      const std::uint32_t other = number_in_plane(route.cell);
      if (route.plane_step == -step && owners[other] == 0 && (counts || slice.owners[half.cell] != 0)) {
        whole.push_back({other, half.body, 1 - half.fraction, route.link});
      }
    }
  }
  std::sort(whole.begin(), whole.end(), [](const Crossing& a, const Crossing& b) { return a.cell < b.cell; });
  return whole;
}

/// Marks at least the cells that are solid, have a solid neighbour or have a crossing.
void PlaneLinker::mark_cells_near_bodies(const Crossings& crossings) {
  near_body_.assign(grid_.plane_cells(), 0);
  if (!slices_[1]) return;
  for (const Crossing& crossing : crossings) near_body_[crossing.cell] = 1;
  const auto width = static_cast<std::uint32_t>(grid_.cells[0]);
  const auto rows = static_cast<std::uint32_t>(grid_.rows());
  for (const auto& slice : slices_) {
    for (const BodyRuns& solid : solids_.in_plane(slice->plane)) {
      for (const Run& run : solid.runs) {
        const std::uint32_t row = run.begin / width;
        const std::uint32_t begin = run.begin % width;
        const std::uint32_t end = begin + (run.end - run.begin);
        for (const std::size_t marked : {row > 0 ? row - 1 : rows - 1, row, row + 1 < rows ? row + 1 : 0}) {
          std::uint8_t* marks = &near_body_[marked * width];
          std::fill(marks + begin, marks + end, 1);
          marks[begin > 0 ? begin - 1 : width - 1] = marks[end < width ? end : 0] = 1;
        }
      }
    }
  }
}

/// Consumes the row's crossings.
void PlaneLinker::link_row(std::int64_t row, std::span<const Crossing>& crossings) {
  const std::int64_t width = grid_.cells[0];
  const std::int64_t first = row * width;
  CellIndex cell = grid_.index_of(plane_ * grid_.plane_cells() + first);
  const bool all_differ = faces_.vary_along(0) && lies_on_face(grid_, cell, 1);
  const std::uint8_t* near = &near_body_[first];
  CellCode* codes = &result_.codes[first];

  std::optional<CellCode> plain;  // of the cells that are neither near a body nor at an end of the row
  for (std::int64_t x = 0; x < width; ++x) {
    cell[0] = x;
    if (near[x] == 0 && !all_differ && x > 0 && x < width - 1) {
      if (!plain) plain = link_cell(cell, {});
      const std::int64_t end = std::find(near + x, near + width - 1, 1) - near;
      std::fill(codes + x, codes + end, *plain);
      x = end - 1;
    } else if (near[x] != 0 && slices_[1]->owners[first + x] != 0) {
      codes[x] = kSolid;
    } else {
      std::size_t count = 0;
      while (count < crossings.size() && crossings[count].cell == first + x) ++count;
      codes[x] = link_cell(cell, crossings.first(count));
      crossings = crossings.subspan(count);
    }
  }
}

CellCode PlaneLinker::link_cell(const CellIndex& cell, std::span<const Crossing> crossings) {
  const std::uint32_t number = number_in_plane(cell);
  Contacts contacts;
  for (const Crossing& crossing : crossings) contacts.add(crossing.link, crossing.body, crossing.fraction);

  const bool interior = !lies_on_face(grid_, cell, 0);
  if (interior) add_solid_neighbours(number, contacts);
  if (interior && crossings.empty()) {
    list_bodies(number, contacts);
    return contacts.links;
  }

  HostLinkRecord record{};
  const Links slipping = interior ? 0 : apply_faces(cell, contacts, record);
  record.cut |= contacts.links;
  for (Links rest = contacts.links & ~slipping; rest != 0; rest &= rest - 1) {
    const int i = std::countr_zero(rest);
    // Interpolation needs the population that streams in along the opposite link.
    if (has(record.cut | slipping, D3Q27::opposite(i)) || std::abs(contacts.fraction[i] - kHalfWay) < kTouch) continue;
    record.interpolated |= 1U << i;
    record.value[i] = std::clamp(contacts.fraction[i], kSmallestFraction, 1.0F);
  }
  list_bodies(number, contacts);
  return encode(record);
}

/// For a cell that lies on no face.
void PlaneLinker::add_solid_neighbours(std::uint32_t cell, Contacts& contacts) const {
  if (near_body_[cell] == 0) return;
  const int march_axis = grid_.dimensions - 1;
  const std::int64_t row_step = grid_.dimensions == 3 ? grid_.cells[0] : 0;
  const Links crossed = contacts.links;
  for (int i = 1; i < directions_; ++i) {
    const auto& c = kDirections[i];
    const std::uint32_t owner = slices_[1 - c[march_axis]]->owners[cell - c[1] * row_step - c[0]];
    if (owner != 0 && (!has(crossed, i) || solids_.bodies()[owner - 1].is_image())) {
      contacts.add(i, owner - 1, kHalfWay);
    }
  }
}

/// Shares the links of a cell on a face between the faces and the bodies. Returns the links that cross a slip face.
Links PlaneLinker::apply_faces(const CellIndex& cell, Contacts& contacts, HostLinkRecord& record) {
  Links slipping = 0;
  for (int i = 1; i < directions_; ++i) {
    const Route route = faces_.route(cell, i);
    if (route.slips) slipping |= 1U << i;
    const std::uint32_t owner = owner_at(route);
    if (owner != 0 && (solids_.bodies()[owner - 1].is_image() || (route.faces == 0 && !has(contacts.links, i)))) {
      contacts.add(i, owner - 1, kHalfWay);
    }
    // A body that comes first, or at the face itself, takes the link: no flux passes through solid.
    if (route.faces == 0 || (has(contacts.links, i) && contacts.fraction[i] <= kHalfLink)) continue;
    faces_.cut(cell, i, route.faces, owner != 0 || has(contacts.links, i), record);
    contacts.links &= ~(1U << i);
  }
  return slipping;
}

void PlaneLinker::list_bodies(std::uint32_t cell, const Contacts& contacts) {
  for (Links rest = contacts.links; rest != 0;) {
    BodyLinks entry{cell, contacts.body[std::countr_zero(rest)], 0};
    for (Links others = rest; others != 0; others &= others - 1) {
      const int i = std::countr_zero(others);
      if (contacts.body[i] == entry.body) entry.links |= 1U << i;
    }
    rest &= ~entry.links;
    result_.bodies.push_back(entry);
  }
}

CellCode PlaneLinker::encode(const HostLinkRecord& record) {
  if ((record.interpolated | record.outlet | record.moving[0] | record.moving[1] | record.moving[2]) == 0) {
    return record.cut;
  }
  const auto next = kHasRecord | static_cast<CellCode>(result_.records.size());
  const auto entry = codes_of_records_.try_emplace({reinterpret_cast<const char*>(&record), sizeof record}, next);
  if (entry.second) result_.records.push_back(record);
  return entry.first->second;
}

}  // namespace lbm::geometry
