#include <fmt/core.h>

#include <deque>
#include <mutex>

#include "case/expression.hpp"
#include "geometry/shape.hpp"
#include "lbm/errors.hpp"

namespace lbm::geometry {
namespace {

constexpr int kSamplesPerHalfLink = 3;  // finds any wall thicker than 0.3 cells
constexpr int kBisections = 6;          // followed by one secant step
constexpr double kLargestLevel = 1e30;  // keeps differences finite in single precision

[[noreturn]] void refuse_undefined(const Body& body, const Vec3& position) {
  throw InputError(fmt::format(
      "{}: bodies.{}.implicit is not a number at ({:g}, {:g}, {:g}). It needs a value everywhere in the box: look "
      "for a root or a logarithm of a negative number",
      body.source, body.name, position[0], position[1], position[2]));
}

/// A body's level function, in lattice coordinates, for one thread.
class Level {
 public:
  Level(const Case& setup, const Body& body)
      : setup_(setup), body_(body), box_(box_of(setup.grid)), evaluate_(std::get<Implicit>(body.shape).level) {}

  double operator()(Vec3 point) {
    for (int a = 0; a < 3; ++a) point[a] = std::clamp(point[a], box_.min[a], box_.max[a]);
    const Vec3 position = to_user(setup_, point);
    const double level = evaluate_(position);
    if (std::isnan(level)) refuse_undefined(body_, position);
    return std::clamp(level, -kLargestLevel, kLargestLevel);
  }

  /// Appends the changes of sign along one half link.
  void trace(const Vec3& point, double level, std::uint32_t cell, int link, Crossings& crossings) {
    const Vec3 step = along_link(link);
    Sample previous{0, level};
    for (int k = 1; k <= kSamplesPerHalfLink; ++k) {
      const double t = kHalfLink * k / kSamplesPerHalfLink;
      const Sample next{t, (*this)(point + t * step)};
      if (differ(previous, next)) crossings.push_back({cell, 0, root(point, step, previous, next), link});
      previous = next;
    }
  }

 private:
  struct Sample {
    double t;
    double level;
  };
  static bool differ(const Sample& a, const Sample& b) { return (a.level < 0) != (b.level < 0); }

  float root(const Vec3& point, const Vec3& step, Sample low, Sample high) {
    for (int k = 0; k < kBisections; ++k) {
      const double t = (low.t + high.t) / 2;
      const Sample middle{t, (*this)(point + t * step)};
      (differ(low, middle) ? high : low) = middle;
    }
    return static_cast<float>(low.t + (high.t - low.t) * low.level / (low.level - high.level));
  }

  const Case& setup_;
  const Body& body_;
  Box box_;
  Evaluator evaluate_;
};

class ImplicitShape final : public Shape {
 public:
  ImplicitShape(const Case& setup, const Body& body, int threads)
      : setup_(setup),
        body_(body),
        grid_(setup.grid),
        uses_(variables_of(std::get<Implicit>(body.shape).level).axis),
        kept_planes_(std::size_t{6} * threads),
        shared_level_(setup, body) {}

  void fill(const Section& section, Runs& inside) const override {
    const Levels levels = levels_of(section.first[march_axis()]);
    const auto width = static_cast<std::uint32_t>(grid_.cells[0]);
    for (std::uint32_t first = 0; first < grid_.plane_cells(); first += width) {
      const float* row = &(*levels)[first];
      append_runs(
          first, width, [row](std::uint32_t x) { return row[x] < 0; }, inside);
    }
  }

  void trace(const Section& section, Crossings& crossings) const override {
    const std::int64_t plane = section.first[march_axis()];
    const std::array<Levels, 3> levels{levels_of(std::max<std::int64_t>(plane - 1, 0)), levels_of(plane),
                                       levels_of(std::min(plane + 1, grid_.planes() - 1))};
    const int directions = direction_count(setup_.numerics.lattice);
    Level level(setup_, body_);
    for (std::int64_t row = 0; row < grid_.rows(); ++row) {
      const std::int64_t y = section.first[1] + row;
      const std::size_t row_start = crossings.size();
      for (std::int64_t x = 0; x < distinct_columns(); ++x) {
        const double here = (*levels[1])[section.number(x, y)];
        // A link can reach the surface only if the level's change to the neighbours could use up its value here.
        const Vec3 slope = slopes(levels, x, row);
        if (std::abs(here) > slope[0] + slope[1] + slope[2]) continue;
        for (int i = 1; i < directions; ++i) {
          double change = 0;
          for (int a = 0; a < 3; ++a) change += kDirections[i][a] != 0 ? slope[a] : 0;
          if (std::abs(here) <= change) level.trace(section.point(x, y), here, section.number(x, y), i, crossings);
        }
      }
      if (!uses_[0]) repeat_along_row(crossings, row_start);
    }
  }

  bool touches(const Vec3& point) const override {
    const std::lock_guard lock(mutex_);
    return changes_near(point, [this](const Vec3& at) { return shared_level_(at) < 0; });
  }

  bool is_prism(int axis, double /*low*/, double /*high*/) const override { return !uses_[axis]; }

 private:
  using Levels = std::shared_ptr<const std::vector<float>>;  // at the centres of a plane's cells

  int march_axis() const { return grid_.dimensions - 1; }
  std::int64_t distinct_columns() const { return uses_[0] ? grid_.cells[0] : 1; }

  /// The largest change to a neighbour along each axis.
  Vec3 slopes(const std::array<Levels, 3>& levels, std::int64_t x, std::int64_t row) const {
    const std::int64_t width = grid_.cells[0];
    const std::int64_t cell = x + width * row;
    const float* here = &(*levels[1])[cell];
    const auto larger = [here](float a, float b) { return std::max(std::abs(a - *here), std::abs(b - *here)); };
    Vec3 slope{larger(here[x > 0 ? -1 : 0], here[x + 1 < width ? 1 : 0]),
               larger(here[row > 0 ? -width : 0], here[row + 1 < grid_.rows() ? width : 0]), 0};
    slope[march_axis()] = larger((*levels[0])[cell], (*levels[2])[cell]);
    return slope;
  }

  void repeat_along_row(Crossings& crossings, std::size_t row_start) const {
    const std::size_t per_cell = crossings.size() - row_start;
    for (std::size_t k = 0; k < per_cell * (grid_.cells[0] - 1); ++k) {
      Crossing next = crossings[row_start + k];
      ++next.cell;
      crossings.push_back(next);
    }
  }

  /// Each plane is needed four times in a row, so the latest ones are kept.
  Levels levels_of(std::int64_t plane) const {
    if (!uses_[march_axis()]) plane = 0;
    std::unique_lock lock(mutex_);
    for (const auto& entry : recent_) {
      if (entry.first == plane) return entry.second;
    }
    if (idle_evaluators_.empty()) idle_evaluators_.emplace_back(setup_, std::get<Implicit>(body_.shape).level);
    RowEvaluator evaluator = std::move(idle_evaluators_.back());
    idle_evaluators_.pop_back();
    lock.unlock();
    auto levels = std::make_shared<const std::vector<float>>(evaluate(plane, evaluator));
    lock.lock();
    idle_evaluators_.push_back(std::move(evaluator));
    recent_.emplace_front(plane, levels);
    if (recent_.size() > kept_planes_) recent_.pop_back();
    return levels;
  }

  std::vector<float> evaluate(std::int64_t plane, RowEvaluator& evaluator) const {
    std::vector<float> levels(grid_.plane_cells());
    for (std::int64_t first = 0; first < grid_.plane_cells(); first += grid_.cells[0]) {
      const CellIndex cell = grid_.index_of(plane * grid_.plane_cells() + first);
      const std::span<const double> row = evaluator(cell);
      for (std::int64_t x = 0; x < grid_.cells[0]; ++x) {
        if (std::isnan(row[x])) refuse_undefined(body_, setup_.centre_of({x, cell[1], cell[2]}));
        levels[first + x] = static_cast<float>(std::clamp(row[x], -kLargestLevel, kLargestLevel));
      }
    }
    return levels;
  }

  const Case& setup_;
  const Body& body_;
  const Grid& grid_;
  std::array<bool, 3> uses_;
  std::size_t kept_planes_;
  mutable std::mutex mutex_;
  mutable Level shared_level_;
  mutable std::vector<RowEvaluator> idle_evaluators_;
  mutable std::deque<std::pair<std::int64_t, Levels>> recent_;
};

}  // namespace

std::unique_ptr<Shape> make_implicit(const Case& setup, const Body& body, int threads) {
  return std::make_unique<ImplicitShape>(setup, body, threads);
}

}  // namespace lbm::geometry
