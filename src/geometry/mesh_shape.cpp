#include "geometry/shape.hpp"
#include "geometry/shells.hpp"
#include "geometry/triangle.hpp"
#include "import/mesh.hpp"

namespace lbm::geometry {
namespace {

constexpr double kStepsPerCell = 1 << 14;  // vertices snap to these, which joins those that differ by rounding
constexpr double kPlanesPerBin = 4;

/// Where a row of cells passes through a shell.
struct Passage {
  std::int64_t y;
  double x;
  std::uint32_t shell;
};

class MeshShape final : public Shape {
 public:
  MeshShape(const Case& setup, const TriangleMesh& mesh, bool invert)
      : grid_(setup.grid), directions_(direction_count(setup.numerics.lattice)) {
    std::vector<Vec3> vertices;
    vertices.reserve(mesh.vertices.size());
    for (const Vec3& position : mesh.vertices) {
      Vec3 vertex = to_lattice(setup, position);
      for (double& coordinate : vertex) coordinate = std::nearbyint(coordinate * kStepsPerCell) / kStepsPerCell;
      vertices.push_back(vertex);
    }
    for (const auto& corners : mesh.triangles) {
      for (const std::uint32_t corner : corners) enclose(bounds_, vertices[corner]);
    }
    shells_ = find_shells(vertices, mesh.triangles, invert);
    move_off_cell_centres(invert);
    sort_into_bins();
  }

  std::optional<Box> bounds() const override { return bounds_; }
  bool overlaps_itself() const override { return shells_.solid_count > 1; }
  std::optional<std::int64_t> open_edges() const override { return shells_.open_edges; }

  // Parity tells whether a cell is in a shell. It is solid unless the signs of the shells around it cancel.
  void fill(const Section& section, Runs& inside) const override {
    std::vector<bool> entered(shells_.signs.size());
    int depth = 0;
    double previous_x = 0;
    for (const Passage& passage : passages(section)) {
      if (depth != 0) section.add_run(section.within(0, previous_x, passage.x), passage.y, inside);
      entered[passage.shell].flip();
      depth += (entered[passage.shell] ? 1 : -1) * shells_.signs[passage.shell];
      previous_x = passage.x;
    }
  }

  void trace(const Section& section, Crossings& crossings) const override {
    const Box reach = grown(section.bounds(), kHalfLink);
    for (const std::uint32_t t : bin_of(section)) {
      if (const auto triangle = wall_within(t, reach)) trace_triangle(*triangle, section, directions_, crossings);
    }
  }

  bool touches(const Vec3& point) const override {
    const Box reach = grown({point, point}, kTouch);
    if (!overlap(bounds_, reach)) return false;
    const std::vector<std::uint32_t>& near = bins_[bin_at(point[march_axis()])];
    return std::any_of(near.begin(), near.end(), [&](std::uint32_t t) {
      const std::optional<Triangle> triangle = wall_within(t, reach);
      return triangle && lies_on(*triangle, point);
    });
  }

  std::optional<double> shadow(const Box& window) const override;

 private:
  int march_axis() const { return grid_.dimensions - 1; }

  Triangle corners_of(const Shells::Triangle& triangle) const {
    const auto& at = shells_.vertices;
    return {at[triangle.corners[0]], at[triangle.corners[1]], at[triangle.corners[2]]};
  }

  /// Leaves no cell centre exactly on the surface, where parity and links might disagree about its side. Swelling
  /// keeps a symmetric mesh symmetric; the far smaller shift settles sheets, and faces through the middle.
  void move_off_cell_centres(bool invert) {
    constexpr Vec3 kShift{1.1e-9, 1.7e-9, 2.9e-9};
    const Vec3 middle = middle_of(bounds_);
    for (int a = 0; a < 3; ++a) {
      const double margin = surface_margin(invert && a < grid_.dimensions);
      const double swell = margin / std::max(bounds_.max[a] - middle[a], 1 / kStepsPerCell);
      for (Vec3& vertex : shells_.vertices) vertex[a] += swell * (vertex[a] - middle[a]) + kShift[a];
    }
  }

  /// The bins cover the grid and one period to either side of it.
  std::size_t bin_at(double position) const {
    const auto planes = static_cast<double>(grid_.planes());
    return static_cast<std::size_t>(std::min(2 * planes, std::max(-planes, position)) / kPlanesPerBin +
                                    planes / kPlanesPerBin);
  }
  const std::vector<std::uint32_t>& bin_of(const Section& section) const {
    return bins_[bin_at(static_cast<double>(section.first[march_axis()]))];
  }

  void sort_into_bins() {
    bins_.resize(bin_at(kInfinity) + 1);
    for (std::uint32_t t = 0; t < shells_.triangles.size(); ++t) {
      const Box reach = grown(bounds_of(corners_of(shells_.triangles[t])), kHalfLink);
      if (grid_.dimensions == 2 && (reach.min[2] > 0 || reach.max[2] < 0)) continue;
      const std::size_t last = bin_at(reach.max[march_axis()]);
      for (std::size_t bin = bin_at(reach.min[march_axis()]); bin <= last; ++bin) bins_[bin].push_back(t);
    }
  }

  /// The cap of a pipe that ends at an inlet, or at a periodic face, is no wall.
  bool lies_in_face(const Box& box) const {
    const Box inner = grown(box_of(grid_), -kTouch);
    for (int a = 0; a < grid_.dimensions; ++a) {
      if ((box.max[a] < inner.min[a] || box.min[a] > inner.max[a]) && !repeats(grid_, bounds_, a)) return true;
    }
    return false;
  }

  /// Triangle t, if it is a wall and its bounds meet `reach`.
  std::optional<Triangle> wall_within(std::uint32_t t, const Box& reach) const {
    if (shells_.triangles[t].is_patch) return std::nullopt;
    const Triangle triangle = corners_of(shells_.triangles[t]);
    const Box box = bounds_of(triangle);
    return overlap(box, reach) && !lies_in_face(box) ? std::optional(triangle) : std::nullopt;
  }

  /// Ordered by row, then by x.
  std::vector<Passage> passages(const Section& section) const {
    std::vector<Passage> found;
    for (const std::uint32_t t : bin_of(section)) {
      const Shells::Triangle& triangle = shells_.triangles[t];
      if (triangle.shell == Shells::kSheet) continue;
      const auto segment = cut(corners_of(triangle), 2, static_cast<double>(section.first[2]));
      if (!segment) continue;
      const auto ends = std::minmax((*segment)[0][1], (*segment)[1][1]);
      const Interval rows = section.within(1, ends.first, ends.second);
      for (std::int64_t y = rows.begin; y < rows.end; ++y) {
        if (const auto point = cut(*segment, 1, static_cast<double>(y)))
          found.push_back({y, (*point)[0], triangle.shell});
      }
    }
    std::sort(found.begin(), found.end(),
              [](const Passage& a, const Passage& b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
    return found;
  }

  Grid grid_;
  int directions_;
  Box bounds_ = kEmptyBox;
  Shells shells_;
  std::vector<std::vector<std::uint32_t>> bins_;  // the triangles near each few planes
};

/// Paints the triangles on a fine raster over the part of the window that the mesh may cover.
std::optional<double> MeshShape::shadow(const Box& window) const {
  constexpr std::int64_t kPixels = 1024;
  const bool flat = grid_.dimensions == 2;
  const Section raster{{}, {1, kPixels, flat ? 1 : kPixels}};
  Vec3 corner{};
  Vec3 pixel{1, 1, 1};
  for (int a = 1; a < grid_.dimensions; ++a) {
    const double low = std::max(bounds_.min[a], window.min[a]);
    pixel[a] = (std::min(bounds_.max[a], window.max[a]) - low) / kPixels;
    if (pixel[a] <= 0) return 0.0;
    corner[a] = low + pixel[a] / 2;
  }
  std::vector<std::uint8_t> covered(raster.size[1] * raster.size[2]);
  for (const Shells::Triangle& each : shells_.triangles) {
    Triangle triangle = corners_of(each);
    for (Vec3& vertex : triangle) vertex = {0, (vertex[1] - corner[1]) / pixel[1], (vertex[2] - corner[2]) / pixel[2]};
    const Box box = bounds_of(triangle);
    const Interval lines = raster.within(2, box.min[2], box.max[2]);
    for (std::int64_t z = lines.begin; z < lines.end; ++z) {
      const auto segment = cut(triangle, 2, static_cast<double>(z));
      if (!segment) continue;
      const auto ends = std::minmax((*segment)[0][1], (*segment)[1][1]);
      const Interval span = raster.within(1, ends.first, ends.second);
      for (std::int64_t y = span.begin; y < span.end; ++y) covered[z * kPixels + y] = 1;
    }
  }
  return static_cast<double>(std::count(covered.begin(), covered.end(), 1)) * pixel[1] * pixel[2];
}

}  // namespace

std::unique_ptr<Shape> make_mesh(const Case& setup, const TriangleMesh& mesh, bool invert) {
  return std::make_unique<MeshShape>(setup, mesh, invert);
}

}  // namespace lbm::geometry
