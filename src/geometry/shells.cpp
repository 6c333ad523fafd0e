#include "geometry/shells.hpp"

#include <numeric>
#include <span>
#include <unordered_map>

namespace lbm::geometry {
namespace {

using Index = std::uint32_t;
using Corners = std::array<Index, 3>;

/// A shell whose holes exceed this share of its area is a sheet. A box without a floor has 1/5, and a bowl 1/2.
constexpr double kLargestHoles = 0.35;

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  Index find(Index item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(Index a, Index b) {
    a = find(a);
    b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<Index> parents_;
};

/// Calls visit(group) for each stretch of items with the same key.
template <class Item, class Key, class Visit>
void for_each_group(std::span<Item> items, Key key, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && key(items[end]) == key(items[begin])) ++end;
    visit(items.subspan(begin, end - begin));
  }
}

/// Joins equal vertices, and drops collapsed and repeated triangles.
Shells weld(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles) {
  const auto hash = [](const Vec3& v) { return std::hash<double>{}(v[0] + 1234.56789 * v[1] + 7654321.0123 * v[2]); };
  std::unordered_map<Vec3, Index, decltype(hash)> numbers(triangles.size(), hash);
  Shells welded;
  std::vector<std::pair<Corners, Corners>> sorted;  // ascending corners, and as wound
  sorted.reserve(triangles.size());
  for (Corners corners : triangles) {
    for (Index& corner : corners) {
      const auto entry = numbers.try_emplace(vertices[corner], static_cast<Index>(numbers.size()));
      if (entry.second) welded.vertices.push_back(vertices[corner]);
      corner = entry.first->second;
    }
    Corners key = corners;
    std::sort(key.begin(), key.end());
    if (key[0] != key[1] && key[1] != key[2]) sorted.emplace_back(key, corners);
  }
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    if (k == 0 || sorted[k].first != sorted[k - 1].first) welded.triangles.push_back({sorted[k].second});
  }
  return welded;
}

/// One triangle's use of an edge.
struct Edge {
  Index from;
  Index to;
  Index triangle;

  std::uint64_t key() const { return std::uint64_t{std::min(from, to)} << 32U | std::max(from, to); }
};

template <class Visit>
void for_each_edge(std::vector<Edge>& edges, Visit visit) {
  for_each_group(
      std::span(edges), [](const Edge& edge) { return edge.key(); }, visit);
}

std::vector<Edge> sorted_edges(const Shells& mesh) {
  std::vector<Edge> edges;
  edges.reserve(3 * mesh.triangles.size());
  for (Index t = 0; t < mesh.triangles.size(); ++t) {
    const Corners& corners = mesh.triangles[t].corners;
    for (int k = 0; k < 3; ++k) edges.push_back({corners[k], corners[(k + 1) % 3], t});
  }
  std::stable_sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.key() < b.key(); });
  return edges;
}

/// Triangles share a shell across an edge that only they use, and across a crack whose sides have a vertex in common.
/// Where more than two meet, as in touching solids, they stay apart. Returns the number of shells.
Index number_shells(Shells& mesh, std::vector<Edge>& edges) {
  const auto count = static_cast<Index>(mesh.triangles.size());
  DisjointSets sets(count + mesh.vertices.size());
  for_each_edge(edges, [&](std::span<Edge> uses) {
    if (uses.size() == 2) sets.join(uses[0].triangle, uses[1].triangle);
    if (uses.size() != 1) return;
    ++mesh.open_edges;
    for (const Index vertex : {uses[0].from, uses[0].to}) sets.join(uses[0].triangle, count + vertex);
  });
  Index shells = 0;
  for (Index t = 0; t < count; ++t) {
    mesh.triangles[t].shell = sets.find(t) == t ? shells++ : mesh.triangles[sets.find(t)].shell;
  }
  return shells;
}

struct Shell {
  Box bounds = kEmptyBox;
  double area = 0;
  double volume = 0;  ///< signed by the winding
  bool wound_alike = true;
  bool has_open_edge = false;
  std::vector<Edge> rim;  ///< the edges that it uses an odd number of times
};

std::vector<Shell> measure_shells(const Shells& mesh, Index count, std::vector<Edge>& edges) {
  std::vector<Shell> shells(count);
  for (const Shells::Triangle& triangle : mesh.triangles) {
    Shell& shell = shells[triangle.shell];
    for (const Index corner : triangle.corners) enclose(shell.bounds, mesh.vertices[corner]);
    const Vec3& a = mesh.vertices[triangle.corners[0]];
    const Vec3 normal = cross(mesh.vertices[triangle.corners[1]] - a, mesh.vertices[triangle.corners[2]] - a);
    shell.area += norm(normal) / 2;
    shell.volume += dot(normal, a) / 6;
  }
  const auto shell_of = [&mesh](const Edge& edge) { return mesh.triangles[edge.triangle].shell; };
  for_each_edge(edges, [&](std::span<Edge> uses) {
    std::sort(uses.begin(), uses.end(), [&](const Edge& a, const Edge& b) { return shell_of(a) < shell_of(b); });
    for_each_group(uses, shell_of, [&](std::span<Edge> own) {
      Shell& shell = shells[shell_of(own[0])];
      if (own.size() % 2 == 1) shell.rim.push_back(own[0]);
      if (own.size() == 2 && own[0].from == own[1].from) shell.wound_alike = false;
      if (uses.size() == 1) shell.has_open_edge = true;
    });
  });
  return shells;
}

/// Closes each hole with a fan from its middle. Returns false, and adds nothing, for a sheet.
bool patch(Shells& mesh, Index number, const Shell& shell, bool close_all) {
  std::unordered_map<Index, Index> local;
  for (const Edge& edge : shell.rim) {
    for (const Index vertex : {edge.from, edge.to}) local.try_emplace(vertex, static_cast<Index>(local.size()));
  }
  DisjointSets loops(local.size());
  for (const Edge& edge : shell.rim) loops.join(local[edge.from], local[edge.to]);

  struct Hole {
    Vec3 sum{};
    Vec3 area{};  ///< a vector, so that the two sides of a crack cancel
    double edges = 0;
    Index middle = 0;
  };
  std::vector<Hole> holes(local.size());
  const Vec3 origin = middle_of(shell.bounds);
  for (const Edge& edge : shell.rim) {
    Hole& hole = holes[loops.find(local[edge.from])];
    hole.sum = hole.sum + 0.5 * (mesh.vertices[edge.from] + mesh.vertices[edge.to]);
    hole.area = hole.area + 0.5 * cross(mesh.vertices[edge.from] - origin, mesh.vertices[edge.to] - origin);
    ++hole.edges;
  }
  double area = 0;
  for (const Hole& hole : holes) area += norm(hole.area);
  if (!close_all && shell.has_open_edge && area > kLargestHoles * shell.area) return false;

  for (Hole& hole : holes) {
    if (hole.edges == 0) continue;
    hole.middle = static_cast<Index>(mesh.vertices.size());
    mesh.vertices.push_back({hole.sum[0] / hole.edges, hole.sum[1] / hole.edges, hole.sum[2] / hole.edges});
  }
  for (const Edge& edge : shell.rim) {
    mesh.triangles.push_back({{edge.to, edge.from, holes[loops.find(local[edge.from])].middle}, number, true});
  }
  return true;
}

bool strictly_within(const Box& inner, const Box& outer) {
  for (int a = 0; a < 3; ++a) {
    if (inner.min[a] <= outer.min[a] || inner.max[a] >= outer.max[a]) return false;
  }
  return true;
}

/// A cavity is wound against the largest shell, and lies within the bounds of a shell that is wound with it.
std::vector<int> signs_of(const std::vector<Shell>& shells) {
  const auto volume = [](const Shell& shell) { return shell.wound_alike && shell.rim.empty() ? shell.volume : 0; };
  double largest = 0;
  for (const Shell& shell : shells) largest = std::abs(volume(shell)) > std::abs(largest) ? volume(shell) : largest;

  std::vector<Box> hosts;
  double widest = 0;
  for (const Shell& shell : shells) {
    if (volume(shell) * largest <= 0) continue;
    hosts.push_back(shell.bounds);
    widest = std::max(widest, shell.bounds.max[0] - shell.bounds.min[0]);
  }
  std::sort(hosts.begin(), hosts.end(), [](const Box& a, const Box& b) { return a.min[0] < b.min[0]; });
  const auto first_from = [&hosts](double x) {
    return std::partition_point(hosts.begin(), hosts.end(), [x](const Box& host) { return host.min[0] < x; });
  };

  std::vector<int> signs;
  for (const Shell& shell : shells) {
    const Box& bounds = shell.bounds;
    const bool cavity = volume(shell) * largest < 0 &&
                        std::any_of(first_from(bounds.min[0] - widest), first_from(bounds.min[0]),
                                    [&bounds](const Box& host) { return strictly_within(bounds, host); });
    signs.push_back(cavity ? -1 : 1);
  }
  return signs;
}

}  // namespace

Shells find_shells(const std::vector<Vec3>& vertices, const std::vector<Corners>& triangles, bool close_all) {
  Shells mesh = weld(vertices, triangles);
  std::vector<Edge> edges = sorted_edges(mesh);
  const Index count = number_shells(mesh, edges);
  const std::vector<Shell> shells = measure_shells(mesh, count, edges);
  mesh.signs = signs_of(shells);

  std::vector<bool> closed(count);
  for (Index s = 0; s < count; ++s) {
    closed[s] = shells[s].rim.empty() || patch(mesh, s, shells[s], close_all);
    if (closed[s] && mesh.signs[s] > 0) ++mesh.solid_count;
  }
  for (Shells::Triangle& triangle : mesh.triangles) {
    if (!closed[triangle.shell]) triangle.shell = Shells::kSheet;
  }
  return mesh;
}

}  // namespace lbm::geometry
