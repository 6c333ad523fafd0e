#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <vector>

#include "cpu/stages.hpp"
#include "cpu/threads.hpp"

namespace lbm::cpu {

/// Passes over a grid that fits in the caches, where recomputed rims would be much of the work. Each thread keeps a
/// layer of whole planes in its queues and steps it in place. After each step it trades, with the layers next to it,
/// the populations that leave through its first and last plane.
///
/// In 3D every other step goes backwards. It starts on the planes that are still nearest to the core, and no message is
/// needed until most of a step after it was sent.
template <class Stored>
class Lockstep {
 public:
  using Real = typename Storage<Stored>::Real;

  Lockstep(const PassContext<Stored>& context, int layers) : context_(context), borders_(layers) {
    for (int i = 0; i < context.stencil.directions; ++i) {
      moving_along_[1 + along_of(context.stencil.group[i])].push_back(i);
      moving_across_[1 + across_of(context.stencil.group[i])].push_back(i);
    }
    const Shape& shape = context.setup.shape;
    const std::size_t size = moving_along_[0].size() * (shape.rows + 2) * shape.pitch;
    for (Border& border : borders_) border.buffers.fill(std::vector<Real>(size));
  }

  /// The threads of all layers must run at once. With two steps or more, the trip may end where it starts.
  void run(Stages<Stored>& stages, const Trip& trip, const TileBox& tile, int layer) {
    const Grid& grid = context_.setup.problem.grid;
    const int layers = static_cast<int>(borders_.size());
    const bool wraps = grid.periodic[grid.dimensions - 1];
    Border* const below = wraps || layer > 0 ? &borders_[layer] : nullptr;
    Border* const above = wraps || layer + 1 < layers ? &borders_[(layer + 1) % layers] : nullptr;
    stages.start(trip, tile, Rim::handed_in);
    std::optional<Layer> input, output;
    for (int stage = stages.first_stage(); stage <= trip.steps(); ++stage, input = output) {
      output = stage < trip.steps() ? std::optional(layer_after(stages, stage, tile.planes.begin)) : std::nullopt;
      const Course course = stages.goes_backwards(stage) ? Course{-1, above, below} : Course{1, below, above};
      sweep(stages, stage, tile.planes, course, input, output);
    }
  }

 private:
  /// A layer after one step. Its planes count from 0, and their rows from the first of the rim.
  struct Layer {
    Rows<Real> starts{};
    std::int64_t row_size = 0;
    std::int64_t plane_size = 0;
    std::int64_t plane_stride = 0;

    Real* plane(int number, int i) const { return starts[i] + number * plane_stride; }
  };

  /// Each side answers in the buffer that it has just emptied, so a buffer moves between two cores' caches only once
  /// per step.
  struct Border {
    struct Way {
      alignas(128) std::atomic<unsigned> sent = 0;
      alignas(128) unsigned received = 0;
    };
    std::array<Way, 2> ways;  ///< down and up
    alignas(128) std::array<std::vector<Real>, 2> buffers;

    Way& way(int along) { return ways[along > 0 ? 1 : 0]; }
    std::vector<Real>& buffer(unsigned message, int along) { return buffers[(message + (along > 0 ? 1 : 0)) % 2]; }
  };

  struct Course {
    int along;  ///< from plane to plane
    Border* behind;
    Border* ahead;
  };

  /// One stage. The first has no `input` in the queues, and the last no `output`.
  void sweep(Stages<Stored>& stages, int stage, Interval planes, const Course& course,
             const std::optional<Layer>& input, const std::optional<Layer>& output) const {
    const auto [along, behind, ahead] = course;
    const int all = planes.size();
    const auto plane_after = [&](int done) { return course.along > 0 ? done : all - 1 - done; };
    // What comes from ahead is taken in late, but before the last plane but one, whose output overlaps its place.
    const int late = std::max(0, all - 2);
    for (int done = 0; done < all;) {
      if (input && behind && done == 0) receive(*behind, *input, plane_after(-1), along);
      if (input && ahead && done == late) receive(*ahead, *input, plane_after(all), -along);
      const int plane = plane_after(done);
      const int count = context_.stencil.dimensions == 2 && done > 0 && done < late ? late - done : 1;
      stages.step_planes(stage, {planes.begin + plane, planes.begin + plane + count});
      if (output && context_.setup.shape.periodic_rows) wrap_rows(*output, plane);
      if (output && behind && done == 0) send(*behind, *output, plane, -along);
      done += count;
      if (output && ahead && done == all) send(*ahead, *output, plane, along);
    }
  }

  Layer layer_after(const Stages<Stored>& stages, int stage, int first_plane) const {
    const Shape& shape = context_.setup.shape;
    const Interval rows = widened({0, shape.rows}, 1, shape.rows, shape.periodic_rows);
    Layer layer{{}, stages.row_stride(), rows.size() * stages.row_stride(), stages.plane_stride()};
    for (int i = 0; i < context_.stencil.directions; ++i) {
      layer.starts[i] = stages.output(stage, {rows.begin, first_plane}, i);
    }
    return layer;
  }

  void send(Border& border, const Layer& layer, int plane, int along) const {
    std::atomic<unsigned>& sent = border.way(along).sent;
    const unsigned message = sent.load(std::memory_order_relaxed);
    Real* next = border.buffer(message, along).data();
    for (const int i : moving_along_[1 + along]) next = std::copy_n(layer.plane(plane, i), layer.plane_size, next);
    sent.store(message + 1, std::memory_order_release);
  }

  void receive(Border& border, const Layer& layer, int plane, int along) const {
    typename Border::Way& way = border.way(along);
    wait_until([&] { return way.sent.load(std::memory_order_acquire) != way.received; });
    const Real* next = border.buffer(way.received++, along).data();
    for (const int i : moving_along_[1 + along]) {
      std::copy_n(next, layer.plane_size, layer.plane(plane, i));
      next += layer.plane_size;
    }
  }

  /// Copies what leaves a plane through one periodic face to the row beyond the other.
  void wrap_rows(const Layer& layer, int plane) const {
    const std::int64_t row = layer.row_size, period = layer.plane_size - 2 * row;
    for (const int i : moving_across_[2]) std::copy_n(layer.plane(plane, i) + period, row, layer.plane(plane, i));
    for (const int i : moving_across_[0])
      std::copy_n(layer.plane(plane, i) + row, row, layer.plane(plane, i) + row + period);
  }

  const PassContext<Stored>& context_;
  std::array<std::vector<int>, 3> moving_along_;  ///< directions, by 1 + how far they move from plane to plane
  std::array<std::vector<int>, 3> moving_across_;
  std::vector<Border> borders_;  ///< below each layer
};

}  // namespace lbm::cpu
