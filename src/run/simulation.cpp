#include "lbm/simulation.hpp"

#include <fmt/core.h>

#include "lbm/errors.hpp"
#include "output/results_writer.hpp"
#include "run/body_monitor.hpp"
#include "run/describe.hpp"
#include "run/frame_output.hpp"
#include "run/prepared_case.hpp"
#include "run/sampler.hpp"

namespace lbm {
namespace {

void require_inside(const Case& setup, const Vec3& point) {
  const Box box = box_of(setup);
  const int dimensions = setup.grid.dimensions;
  const double rounding = 1e-9 * setup.units.dx;
  for (int a = 0; a < dimensions; ++a) {
    if (point[a] >= box.min[a] - rounding && point[a] <= box.max[a] + rounding) continue;
    throw InputError(fmt::format("the point {} lies outside the box, {}", describe_vector(point, dimensions),
                                 describe_box(box, dimensions)));
  }
}

}  // namespace

struct Simulation::State {
  explicit State(Case checked)
      : setup(std::move(checked)), prepared(setup), backend(open_backend(setup, prepared.scene, prepared.placement)) {}

  Case setup;
  PreparedCase prepared;
  std::unique_ptr<Backend> backend;
  std::int64_t step = 0;
  std::unique_ptr<OutputFolder> folder;
  std::unique_ptr<FrameOutput> frames;
};

Simulation::Simulation(Case setup) : state_(std::make_unique<State>(std::move(setup))) {
  set_initial_state(state_->setup, *state_->backend, state_->prepared.placement.threads);
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

const Case& Simulation::setup() const { return state_->setup; }
std::int64_t Simulation::step() const { return state_->step; }
double Simulation::time() const { return static_cast<double>(step()) * setup().units.dt; }
std::uint64_t Simulation::checksum() { return state_->backend->checksum(); }

void Simulation::advance(std::int64_t steps) {
  if (steps < 0) throw InputError(fmt::format("cannot advance by {} steps: a flow only goes forward", steps));
  if (steps > 0) state_->backend->advance(step(), steps);
  state_->step += steps;
  if (const auto cell = state_->backend->totals().diverged_cell)
    throw DivergenceError(describe_divergence(setup(), step(), *cell));
}

Fields Simulation::fields() { return fields({0, setup().grid.planes()}); }

Fields Simulation::fields(PlaneRange planes) {
  if (planes.begin < 0 || planes.size() < 0 || planes.end > setup().grid.planes()) {
    throw InputError(
        fmt::format("planes {} to {} are not within the grid's {}", planes.begin, planes.end, setup().grid.planes()));
  }
  FieldSlab slab;
  slab.read(setup(), *state_->backend, planes, Statistic::instant);
  return {std::move(slab.velocity), std::move(slab.pressure), std::move(slab.solid)};
}

std::vector<PointValue> Simulation::values_at(const std::vector<Vec3>& points) {
  for (const Vec3& point : points) require_inside(setup(), point);
  Sampler sampler(setup(), state_->prepared.scene, points);
  sampler.read(*state_->backend, step(), points.size());
  std::vector<PointValue> values(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) values[i] = to_point_value(sampler.at(i));
  return values;
}

std::vector<BodyResult> Simulation::bodies() {
  return measure_bodies(setup(), state_->prepared.scene.survey(), *state_->backend, step());
}

void Simulation::write_frame(const std::filesystem::path& folder, bool overwrite) {
  State& state = *state_;
  if (state.setup.output.fields.what.empty())
    throw InputError("output.fields.what is empty, so a frame would hold nothing");
  if (!state.frames || state.folder->path() != folder) {
    state.frames.reset();
    state.folder.reset();
    state.folder = std::make_unique<OutputFolder>(folder, overwrite ? FolderMode::overwrite : FolderMode::fresh,
                                                  run_files(state.setup));
    state.folder->begin();
    state.frames = std::make_unique<FrameOutput>(state.setup, state.prepared.placement, *state.folder,
                                                 state.prepared.provenance(""));
  }
  state.frames->write(*state.backend, state.step, false);
  state.frames->wait();
}

}  // namespace lbm
