#include "geometry/shape.hpp"
#include "import/voxel_image.hpp"

namespace lbm::geometry {
namespace {

/// Where a line enters and leaves a convex shape. A line that misses it has enter > leave.
struct Chord {
  double enter = kInfinity;
  double leave = -kInfinity;
};

/// A convex shape, given by the chords of a family of grown and shrunk versions of it.
class ConvexShape : public Shape {
 public:
  explicit ConvexShape(const Case& setup) : directions_(direction_count(setup.numerics.lattice)) {}

  void fill(const Section& section, Runs& inside) const final {
    const Interval rows = section.rows(grown(*bounds(), 1));
    for (std::int64_t y = rows.begin; y < rows.end; ++y) section.add_run(cells_inside(section, y, 0), y, inside);
  }

  void trace(const Section& section, Crossings& crossings) const final {
    const Interval rows = section.rows(grown(*bounds(), 1));
    for (std::int64_t y = rows.begin; y < rows.end; ++y) {
      // No half link is as long as a cell.
      const Interval near = cells_inside(section, y, 1);
      const Interval deep = cells_inside(section, y, -1);
      for (std::int64_t x = near.begin; x < near.end; ++x) {
        if (x == deep.begin && deep.begin < deep.end) {
          x = deep.end - 1;
        } else {
          trace_cell(section.point(x, y), section.number(x, y), crossings);
        }
      }
    }
  }

  bool touches(const Vec3& point) const final {
    const auto holds = [&](double margin) {
      const Chord along_x = chord(point, {1, 0, 0}, margin);
      return along_x.enter <= 0 && along_x.leave >= 0;
    };
    return holds(kTouch) && !holds(-kTouch);
  }

 private:
  /// Of the line point + t * step through the shape grown by `margin`.
  virtual Chord chord(const Vec3& point, const Vec3& step, double margin) const = 0;

  Interval cells_inside(const Section& section, std::int64_t y, double margin) const {
    const Chord along_x = chord(section.point(0, y), {1, 0, 0}, margin);
    return section.within(0, along_x.enter, along_x.leave);
  }

  void trace_cell(const Vec3& point, std::uint32_t cell, Crossings& crossings) const {
    for (int i = 1; i < directions_; ++i) {
      const Chord link = chord(point, along_link(i), 0);
      if (link.enter > link.leave) continue;
      for (const double t : {link.enter, link.leave}) {
        if (t >= 0 && t <= kHalfLink) crossings.push_back({cell, 0, static_cast<float>(t), i});
      }
    }
  }

  int directions_;
};

/// The length that [low, high] shares with a window's extent along an axis.
double shared_length(double low, double high, const Box& window, int axis) {
  return std::max(0.0, std::min(high, window.max[axis]) - std::max(low, window.min[axis]));
}

class SphereShape final : public ConvexShape {
 public:
  SphereShape(const Case& setup, const Sphere& sphere, bool invert)
      : ConvexShape(setup),
        centre_(to_lattice(setup, sphere.center)),
        radius_(sphere.radius / setup.units.dx),
        margin_(surface_margin(invert)),
        flat_(setup.grid.dimensions == 2) {}

  std::optional<Box> bounds() const override { return grown({centre_, centre_}, radius_); }

  std::optional<double> shadow(const Box& window) const override {
    if (flat_) return shared_length(centre_[1] - radius_, centre_[1] + radius_, window, 1);
    constexpr int kStrips = 1 << 14;
    const double low = std::max(centre_[2] - radius_, window.min[2]);
    const double strip = shared_length(low, centre_[2] + radius_, window, 2) / kStrips;
    double area = 0;
    for (int k = 0; k < kStrips; ++k) {
      const double z = low + (k + 0.5) * strip - centre_[2];
      const double half = std::sqrt(std::max(0.0, radius_ * radius_ - z * z));
      area += strip * shared_length(centre_[1] - half, centre_[1] + half, window, 1);
    }
    return area;
  }

 private:
  Chord chord(const Vec3& point, const Vec3& step, double margin) const override {
    const double radius = radius_ + margin_ + margin;
    const double nearest = dot(centre_ - point, step) / dot(step, step);
    const Vec3 miss = point + nearest * step - centre_;
    const double depth = radius * radius - dot(miss, miss);
    if (radius <= 0 || depth < 0) return {};
    const double half = std::sqrt(depth / dot(step, step));
    return {nearest - half, nearest + half};
  }

  Vec3 centre_;
  double radius_;
  double margin_;
  bool flat_;
};

class BoxShape final : public ConvexShape {
 public:
  BoxShape(const Case& setup, const Box& box, bool invert)
      : ConvexShape(setup), bounds_{to_lattice(setup, box.min), to_lattice(setup, box.max)} {
    const Box domain = box_of(setup.grid);
    if (setup.grid.dimensions == 2) bounds_.min[2] = -0.5, bounds_.max[2] = 0.5;
    box_ = grown(bounds_, surface_margin(invert));
    // A side that lies in a face is no wall: an inverted box is open where it reaches an inlet.
    for (int a = 0; a < 3; ++a) {
      if (repeats(setup.grid, bounds_, a)) continue;
      if (bounds_.min[a] < domain.min[a] + kTouch) box_.min[a] = -kInfinity;
      if (bounds_.max[a] > domain.max[a] - kTouch) box_.max[a] = kInfinity;
    }
  }

  std::optional<Box> bounds() const override { return bounds_; }
  bool is_prism(int axis, double low, double high) const override {
    return box_.min[axis] < low && high < box_.max[axis];
  }
  std::optional<double> shadow(const Box& window) const override {
    return shared_length(bounds_.min[1], bounds_.max[1], window, 1) *
           shared_length(bounds_.min[2], bounds_.max[2], window, 2);
  }

 private:
  Chord chord(const Vec3& point, const Vec3& step, double margin) const override {
    Chord chord{-kInfinity, kInfinity};
    for (int a = 0; a < 3; ++a) {
      const double low = box_.min[a] - margin - point[a];
      const double high = box_.max[a] + margin - point[a];
      if (step[a] == 0) {
        if (low > 0 || high < 0) return {};
      } else {
        chord.enter = std::max(chord.enter, (step[a] > 0 ? low : high) / step[a]);
        chord.leave = std::min(chord.leave, (step[a] > 0 ? high : low) / step[a]);
      }
    }
    return chord;
  }

  Box bounds_;
  Box box_;
};

/// Its walls lie half-way between cells, which is where a link to a solid cell ends without a crossing.
class ImageShape final : public Shape {
 public:
  explicit ImageShape(const VoxelImage& image) : image_(image) {}

  void fill(const Section& section, Runs& inside) const override {
    const auto& shape = image_.shape;
    if (section.first[2] >= shape[2]) return;
    const auto width = static_cast<std::uint32_t>(std::min(shape[0], section.size[0]));
    const Interval rows = section.within(1, 0, static_cast<double>(shape[1] - 1));
    for (std::int64_t y = rows.begin; y < rows.end; ++y) {
      const std::uint8_t* row = &image_.solid[shape[0] * (y + shape[1] * section.first[2])];
      append_runs(
          section.number(0, y), width, [row](std::uint32_t x) { return row[x] != 0; }, inside);
    }
  }
  void trace(const Section& /*section*/, Crossings& /*crossings*/) const override {}
  bool touches(const Vec3& point) const override {
    return changes_near(point, [this](const Vec3& at) {
      std::int64_t voxel = 0;
      for (int a = 2; a >= 0; --a) {
        voxel = voxel * image_.shape[a] + std::clamp<std::int64_t>(std::llround(at[a]), 0, image_.shape[a] - 1);
      }
      return image_.solid[voxel] != 0;
    });
  }

 private:
  const VoxelImage& image_;
};

}  // namespace

std::unique_ptr<Shape> make_sphere(const Case& setup, const Sphere& sphere, bool invert) {
  return std::make_unique<SphereShape>(setup, sphere, invert);
}

std::unique_ptr<Shape> make_box(const Case& setup, const Box& box, bool invert) {
  return std::make_unique<BoxShape>(setup, box, invert);
}

std::unique_ptr<Shape> make_image(const VoxelImage& image) { return std::make_unique<ImageShape>(image); }

}  // namespace lbm::geometry
