#include "output/streamlines.hpp"

#include <algorithm>

namespace lbm {
namespace {

constexpr float kStep = 2;
constexpr std::size_t kPointsPerArrow = 130;

class Tracer {
 public:
  Tracer(const Direction& direction, Pixel size, float separation)
      : direction_(direction),
        size_(size),
        separation_(separation),
        own_steps_(static_cast<int>(separation / kStep)),
        columns_(static_cast<int>(size.x / separation) + 3),
        buckets_(static_cast<std::size_t>(columns_) * (static_cast<int>(size.y / separation) + 3)) {}

  /// Starts a line at `seed` if there is room, then beside it, and beside those in turn.
  void grow_from(Pixel seed) {
    std::size_t next = lines.size();
    for (try_line(seed); next < lines.size(); ++next) {
      const Path line = lines[next];
      for (std::size_t i = 1; i < line.size(); i += 4) {
        const Pixel along = line[i] - line[i - 1];
        const Pixel aside = (separation_ / std::max(along.length(), 1e-3F)) * Pixel{-along.y, along.x};
        try_line(line[i] + aside);
        try_line(line[i] - aside);
      }
    }
  }

  std::vector<Path> lines;

 private:
  struct Mark {
    Pixel at;
    std::size_t line;
    int step;  ///< from the seed; negative upstream
  };

  bool inside(Pixel p) const { return p.x >= 0 && p.y >= 0 && p.x < size_.x && p.y < size_.y; }

  /// A rim of empty buckets surrounds the rectangle.
  int bucket_of(Pixel p) const {
    return (static_cast<int>(p.y / separation_) + 1) * columns_ + static_cast<int>(p.x / separation_) + 1;
  }

  /// The current line's own points near `step` do not count.
  bool has_room(Pixel p, int step, float distance) const {
    if (!inside(p)) return false;
    const int centre = bucket_of(p);
    for (const int row : {centre, centre - columns_, centre + columns_}) {
      for (const int bucket : {row, row - 1, row + 1}) {
        for (const Mark& mark : buckets_[bucket]) {
          const bool own = mark.line == lines.size() && std::abs(mark.step - step) <= own_steps_;
          if (!own && dot(mark.at - p, mark.at - p) < distance * distance) return false;
        }
      }
    }
    return true;
  }

  /// The midpoint rule. A sharp turn means a source, a sink or a wall.
  std::optional<Pixel> advance(Pixel p, float step) const {
    const auto first = direction_(p);
    const auto middle = first ? direction_(p + 0.5F * step * *first) : std::nullopt;
    if (!middle || dot(*first, *middle) < 0.7F) return {};
    return p + step * *middle;
  }

  Path follow(Pixel seed, int sense) {
    Path path;
    Pixel p = seed;
    for (int step = sense;; step += sense) {
      const auto next = advance(p, static_cast<float>(sense) * kStep);
      if (!next || !has_room(*next, step, 0.5F * separation_)) return path;
      p = path.emplace_back(*next);
      buckets_[bucket_of(p)].push_back({p, lines.size(), step});
    }
  }

  /// Closes a line that stopped because it came round to its own start.
  void close_loop(Path& line) const {
    Path rest;
    for (auto p = advance(line.back(), kStep); p && std::ssize(rest) < own_steps_; p = advance(*p, kStep)) {
      rest.push_back(*p);
      if ((*p - line.front()).length() > kStep) continue;
      rest.back() = line.front();
      line.insert(line.end(), rest.begin(), rest.end());
      return;
    }
  }

  void try_line(Pixel seed) {
    if (!has_room(seed, 0, 0.95F * separation_) || !direction_(seed)) return;
    buckets_[bucket_of(seed)].push_back({seed, lines.size(), 0});
    const Path downstream = follow(seed, 1);
    Path line = follow(seed, -1);
    std::reverse(line.begin(), line.end());
    line.push_back(seed);
    line.insert(line.end(), downstream.begin(), downstream.end());
    if (std::ssize(line) < 2L * own_steps_) {
      for (const Pixel& p : line) buckets_[bucket_of(p)].pop_back();
      return;
    }
    close_loop(line);
    lines.push_back(std::move(line));
  }

  const Direction& direction_;
  Pixel size_;
  float separation_;
  int own_steps_;
  int columns_;
  std::vector<std::vector<Mark>> buckets_;
};

}  // namespace

std::vector<Path> trace_streamlines(const Direction& direction, Pixel size, float separation) {
  Tracer tracer(direction, size, separation);
  tracer.grow_from({0.5F * size.x, 0.5F * size.y + 0.5F * separation});
  // Pockets that no line borders, as in a porous medium, need seeds of their own.
  const float pitch = separation / 2;
  for (int y = 1; y < static_cast<int>(size.y / pitch); ++y) {
    for (int x = 1; x < static_cast<int>(size.x / pitch); ++x) {
      tracer.grow_from(pitch * Pixel{static_cast<float>(x), static_cast<float>(y)});
    }
  }
  return std::move(tracer.lines);
}

std::vector<Path> arrowheads(const std::vector<Path>& lines) {
  std::vector<Path> heads;
  for (const Path& line : lines) {
    const std::size_t count = (line.size() + kPointsPerArrow * 3 / 4) / kPointsPerArrow;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = line.size() * (2 * k + 1) / (2 * count);
      const Pixel back = (1 / kStep) * (line[i - 1] - line[i]);
      const Pixel aside{-back.y, back.x};
      heads.push_back({line[i] + 6 * back + 3 * aside, line[i], line[i] + 6 * back - 3 * aside});
    }
  }
  return heads;
}

}  // namespace lbm
