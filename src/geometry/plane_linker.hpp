#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "geometry/cut_links.hpp"
#include "geometry/faces.hpp"
#include "geometry/solids.hpp"

namespace lbm::geometry {

/// Turns faces and bodies into the links of one plane after another. Each thread needs its own, and consecutive planes
/// are the quickest.
///
/// A link is cut if a surface crosses either of its halves or if it ends in a solid cell. Both ends see the same two
/// halves, so cuts are symmetric, and only the part of a shape that lies in the box matters.
class PlaneLinker {
 public:
  PlaneLinker(const Case& setup, const Solids& solids);

  PlaneLinks link(std::int64_t plane);

 private:
  /// What the bodies do in one plane.
  struct Slice {
    std::int64_t plane = 0;
    std::vector<std::uint32_t> owners;  ///< of each cell: 0 for fluid, else 1 + a body
    Crossings crossings;
  };
  /// How bodies end the links of one cell.
  struct Contacts {
    Links links = 0;
    std::array<std::uint32_t, kMaxDirections> body;
    std::array<float, kMaxDirections> fraction;

    void add(int link, std::uint32_t new_body, float new_fraction);
  };

  std::shared_ptr<const Slice> slice_of(std::int64_t plane) const;
  void move_to(std::int64_t plane);
  std::uint32_t number_in_plane(const CellIndex& cell) const;
  std::uint32_t owner_at(const Route& route) const;
  Crossings crossings_of_whole_links() const;
  void mark_cells_near_bodies(const Crossings& crossings);

  void link_row(std::int64_t row, std::span<const Crossing>& crossings);
  CellCode link_cell(const CellIndex& cell, std::span<const Crossing> crossings);
  void add_solid_neighbours(std::uint32_t cell, Contacts& contacts) const;
  Links apply_faces(const CellIndex& cell, Contacts& contacts, HostLinkRecord& record);
  void list_bodies(std::uint32_t cell, const Contacts& contacts);
  CellCode encode(const HostLinkRecord& record);

  const Grid& grid_;
  const Solids& solids_;
  Faces faces_;
  int directions_;

  std::int64_t plane_ = 0;
  std::array<std::shared_ptr<const Slice>, 3> slices_;  // before, at and after plane_; none without bodies
  std::vector<std::uint8_t> near_body_;
  PlaneLinks result_;
  std::unordered_map<std::string, CellCode> codes_of_records_;
};

}  // namespace lbm::geometry
