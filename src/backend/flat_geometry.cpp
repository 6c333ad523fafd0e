#include "backend/flat_geometry.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <unordered_map>

#include "backend/duct_ends.hpp"
#include "lbm/errors.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm {
namespace {

template <class L>
void note_features(const HostLinkRecord& record, Features& features) {
  features.interpolated |= record.interpolated != 0;
  features.outlets |= record.outlet;
  for (int axis = 0; axis < L::D; ++axis) {
    for (Links rest = record.moving[axis]; rest != 0; rest &= rest - 1) {
      features.moving_faces |= 1U << entry_face<L>(__builtin_ctz(rest), axis);
    }
  }
}

template <class L, class Real>
std::string bytes_of(const HostLinkRecord& wide) {
  LinkRecord<Real, L::Q> record{
      wide.cut, wide.interpolated, wide.outlet, {wide.moving[0], wide.moving[1], wide.moving[2]}, {}};
  std::copy_n(wide.value, L::Q, record.value);
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

class Flattener {
 public:
  Flattener(Problem& problem, const Shape& shape) : problem_(problem), shape_(shape) {}

  /// Where a plane's codes and wall cells are; they are added at its first use.
  struct Place {
    unsigned codes = 0;
    long long wall_cells = 0;
  };
  Place place_of(const PlaneLinks& plane) {
    const auto [entry, is_new] = places_.try_emplace(&plane);
    if (is_new) {
      entry->second = {static_cast<unsigned>(places_.size()), static_cast<long long>(flat.wall_cells.size())};
      distinct_.push_back({&plane, add_records(plane)});
      for (const BodyLinks& wall : plane.bodies) flat.wall_cells.push_back({wall.cell, links_of(wall, plane)});
    }
    return entry->second;
  }

  void add_segments(const PlaneLinks& plane, int number) {
    const long long first = place_of(plane).wall_cells;
    for (auto begin = plane.bodies.begin(); begin != plane.bodies.end();) {
      const auto end = std::partition_point(begin, plane.bodies.end(),
                                            [&](const BodyLinks& wall) { return wall.body == begin->body; });
      flat.segments.push_back({number, static_cast<int>(begin->body), first + (begin - plane.bodies.begin()),
                               first + (end - plane.bodies.begin())});
      begin = end;
    }
  }

  /// Call this last.
  void write_codes(int threads) {
    const std::size_t slots = shape_.plane_slots();
    const std::size_t count = (distinct_.size() + 1) * slots + kRowAlignment;  // vector code reads beyond the last row
    flat.code_memory = HostBuffer(count * sizeof(CellCode));
    flat.codes = {static_cast<CellCode*>(flat.code_memory.data()), count};
    std::ranges::fill(flat.codes.first(slots), kSolid);
    std::ranges::fill(flat.codes.last(kRowAlignment), kSolid);

    CellCode any = 0;
    std::int64_t solid_cells = 0;
#pragma omp parallel for collapse(2) num_threads(threads) reduction(| : any) reduction(+ : solid_cells)
    for (std::size_t k = 0; k < distinct_.size(); ++k) {
      for (std::size_t row = 0; row < static_cast<std::size_t>(shape_.rows); ++row) {
        const CellCode* const given = &distinct_[k].links->codes[row * shape_.nx];
        CellCode* const codes = &flat.codes[(k + 1) * slots + row * shape_.pitch];
        for (int x = 0; x < shape_.nx; ++x) {
          const CellCode code = given[x];
          codes[x] = (code & kHasRecord) != 0 ? kHasRecord | distinct_[k].record_numbers[code & ~kHasRecord] : code;
          any |= code;
          solid_cells += code == kSolid ? 1 : 0;
        }
        std::fill(codes + shape_.nx, codes + shape_.pitch, kSolid);
      }
    }
    problem_.features.walls |= any != 0;
    flat.solid_share = static_cast<double>(solid_cells) / static_cast<double>(distinct_.size() * shape_.plane_cells());
  }

  FlatGeometry flat;

 private:
  struct DistinctPlane {
    const PlaneLinks* links;
    std::vector<unsigned> record_numbers;  ///< in the whole table
  };

  Links links_of(const BodyLinks& wall, const PlaneLinks& plane) const {
    const HostLinkRecord* record = record_of(plane.codes[wall.cell], plane.records.data());
    if (record == nullptr) return wall.links;
    return wall.links | with_lattice(problem_.lattice, [&]<class L>(L /*lattice*/) {
             return continued_walls<L>(*record, wall.links, problem_.features.continued_faces);
           });
  }

  std::vector<unsigned> add_records(const PlaneLinks& plane) {
    std::vector<unsigned> numbers;
    with_lattice(problem_.lattice, [&]<class L>(L /*lattice*/) {
      const auto packed = problem_.precision == Precision::fp64 ? bytes_of<L, double> : bytes_of<L, float>;
      for (const HostLinkRecord& record : plane.records) {
        note_features<L>(record, problem_.features);
        numbers.push_back(add_record(packed(with_duct_ends<L>(record, problem_)), record.interpolated == 0));
      }
    });
    // A record of resting walls alone still has to be looked up.
    if (!plane.records.empty() && !problem_.features.has_records()) problem_.features.interpolated = true;
    return numbers;
  }

  unsigned add_record(const std::string& record, bool is_on_face) {
    if (const auto known = common_.find(record); known != common_.end()) return known->second;
    const bool is_common = is_on_face && common_.size() < kCommonRecords;
    const unsigned number = is_common ? static_cast<unsigned>(common_.size()) : records_++;
    if (is_common) common_[record] = number;
    if (records_ == kHasRecord) throw SystemError("the bodies have over 2^31 boundary cells");
    flat.records.resize(records_ * record.size());
    std::memcpy(&flat.records[number * record.size()], record.data(), record.size());
    return number;
  }

  Problem& problem_;
  const Shape& shape_;
  std::unordered_map<const PlaneLinks*, Place> places_;
  std::map<std::string, unsigned> common_;
  std::vector<DistinctPlane> distinct_;
  unsigned records_ = kCommonRecords;
};

/// The planes from owned.begin - rim to owned.end + rim; null beyond a face.
SlabLinks links_with_rim(const LinkSource& links, const Grid& grid, PlaneRange owned, int rim) {
  const SlabLinks own = links(owned);
  SlabLinks planes;
  for (std::int64_t z = owned.begin - rim; z < owned.end + rim; ++z) {
    const std::int64_t image = wrapped(static_cast<int>(z), static_cast<int>(grid.planes()));
    if (image != z && !grid.periodic[grid.dimensions - 1]) {
      planes.emplace_back();
    } else {
      planes.push_back(image >= owned.begin && image < owned.end ? own[image - owned.begin]
                                                                 : links({image, image + 1})[0]);
    }
  }
  return planes;
}

}  // namespace

FlatGeometry flatten(const LinkSource& links, Problem& problem, const Shape& shape, PlaneRange owned, int rim,
                     int threads) {
  const SlabLinks planes = links_with_rim(links, problem.grid, owned, rim);
  problem.features.slip_faces |= problem.duct_ends;
  Flattener flattener(problem, shape);
  FlatGeometry& flat = flattener.flat;
  flat.first_plane = static_cast<int>(owned.begin) - FlatGeometry::kMargin;
  flat.plane_table.assign(owned.size() + std::size_t{2} * FlatGeometry::kMargin, 0);
  for (std::int64_t z = owned.begin - rim; z < owned.end + rim; ++z) {
    const PlaneLinks* plane = planes[z - owned.begin + rim].get();
    if (plane == nullptr) continue;
    flat.plane_table[z - flat.first_plane] = flattener.place_of(*plane).codes;
    if (z >= owned.begin && z < owned.end) flattener.add_segments(*plane, static_cast<int>(z));
  }
  flattener.write_codes(threads);
  return std::move(flat);
}

}  // namespace lbm
