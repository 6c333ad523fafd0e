#pragma once

#include "backend/problem.hpp"
#include "geometry/cut_links.hpp"
#include "lbm/physics/boundary.hpp"

// Anti-bounce-back carries no shear, so a duct's flow would not be developed at its ends. There a link takes, like
// slip, a population of the neighbour along the face. These functions rewrite the links of a cell for that.
namespace lbm {

constexpr bool has_link(Links links, int i) { return (links >> i & 1) != 0; }

/// Calls visit(face, i, along) for those of `faces` that are open at this cell, and for the links i that are not
/// parallel to the face. `along` is the part of i that is; for the two normal links it is 0.
template <class L, class Visit>
void for_links_at(unsigned faces, const HostLinkRecord& record, Visit&& visit) {
  for (int face = 0; face < 2 * L::D; ++face) {
    if ((faces >> face & 1) == 0 || !has_link(record.outlet, inward_link<L>(face))) continue;
    for (int i = 1; i < L::Q; ++i) {
      int c[3] = {L::c(i, 0), L::c(i, 1), L::c(i, 2)};
      if (c[face / 2] == 0) continue;
      c[face / 2] = 0;
      visit(face, i, L::direction(c[0], c[1], c[2]));
    }
  }
}

/// The links through a continued face that end at one of the `walls`, once these go on beyond the face.
template <class L>
Links continued_walls(const HostLinkRecord& record, Links walls, unsigned continued_faces) {
  Links links = 0;
  for_links_at<L>(continued_faces, record, [&](int /*face*/, int i, int along) {
    if (has_link(record.outlet, i) && has_link(walls, along)) links |= 1U << i;
  });
  return links;
}

inline Links resting_walls(const HostLinkRecord& record) {
  return record.cut & ~(record.outlet | record.moving[0] | record.moving[1] | record.moving[2]);
}

template <class L>
HostLinkRecord with_duct_ends(const HostLinkRecord& record, const Problem& problem) {
  const unsigned continued_faces = problem.features.continued_faces;
  HostLinkRecord opened = record;
  for_links_at<L>(problem.duct_ends, record, [&](int face, int i, int along) {
    const bool is_read = along == 0 ? (continued_faces >> face & 1) != 0 : !has_link(record.cut, along);
    if (is_read && entry_face<L>(i, face / 2) == face && has_link(record.outlet, i)) opened.cut &= ~(1U << i);
  });

  // A curved wall needs the same links here as further in; without them a pipe at Re 75 passes 15% too much.
  opened.outlet &= ~continued_walls<L>(record, resting_walls(record), continued_faces);
  for_links_at<L>(continued_faces, record, [&](int /*face*/, int i, int along) {
    if (!has_link(resting_walls(opened) & ~opened.interpolated, i)) return;
    if (!has_link(record.interpolated, along) || has_link(opened.cut, L::opposite(i))) return;
    opened.interpolated |= 1U << i;
    opened.value[i] = record.value[along];
  });
  return opened;
}

}  // namespace lbm
