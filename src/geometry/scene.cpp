#include "geometry/scene.hpp"

#include <fmt/core.h>

#include <string_view>
#include <unordered_map>

#include "geometry/body_checks.hpp"
#include "geometry/parallel.hpp"
#include "geometry/plane_linker.hpp"
#include "geometry/take_survey.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

using geometry::BodyRuns;

template <class Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

/// Gives equal planes one object.
class PlanePool {
 public:
  std::shared_ptr<const PlaneLinks> share(PlaneLinks plane) {
    const std::hash<std::string_view> hash;
    const std::size_t key = hash(bytes_of(plane.codes)) ^ hash(bytes_of(plane.records));
    const std::lock_guard lock(mutex_);
    const auto candidates = planes_.equal_range(key);
    for (auto known = candidates.first; known != candidates.second; ++known) {
      const PlaneLinks& other = *known->second;
      if (other.codes == plane.codes && bytes_of(other.records) == bytes_of(plane.records) &&
          bytes_of(other.bodies) == bytes_of(plane.bodies)) {
        return known->second;
      }
    }
    return planes_.emplace(key, std::make_shared<const PlaneLinks>(std::move(plane)))->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_multimap<std::size_t, std::shared_ptr<const PlaneLinks>> planes_;
};

/// The planes of a range that are not known to equal the one before.
std::vector<std::int64_t> distinct_planes(const Case& setup, const geometry::Solids& solids, PlaneRange planes) {
  const bool all_differ = geometry::Faces(setup).vary_along(setup.grid.dimensions - 1);
  std::vector<std::int64_t> distinct;
  for (std::int64_t p = planes.begin; p < planes.end; ++p) {
    const bool feels_face = p <= 1 || p == setup.grid.planes() - 1;  // itself, or the one before
    if (p == planes.begin || all_differ || feels_face || !solids.is_uniform({p - 2, p + 2})) distinct.push_back(p);
  }
  return distinct;
}

}  // namespace

struct Scene::State {
  State(const Case& the_case, int thread_count)
      : setup(the_case), threads(std::max(thread_count, 1)), solids(setup, threads) {}

  const Case& setup;
  int threads;
  geometry::Solids solids;
  std::mutex survey_mutex;
  std::optional<Survey> survey;
};

Scene::Scene(const Case& setup, int threads) {
  constexpr std::int64_t kMaxPlaneCells = kHasRecord - 1;
  if (!setup.bodies.empty() && setup.grid.plane_cells() > kMaxPlaneCells) {
    throw InputError(fmt::format("a plane of the grid has {} cells, and the limit is {}. Lower domain.resolution",
                                 setup.grid.plane_cells(), kMaxPlaneCells));
  }
  state_ = std::make_unique<State>(setup, threads);
  geometry::check_bodies(setup, state_->solids);
}

Scene::~Scene() = default;

SlabLinks Scene::links(PlaneRange planes) const {
  const std::vector<std::int64_t> distinct = distinct_planes(state_->setup, state_->solids, planes);
  SlabLinks slab(planes.size());
  PlanePool pool;
  geometry::for_parts({0, std::ssize(distinct)}, state_->threads, [&](PlaneRange part) {
    geometry::PlaneLinker linker(state_->setup, state_->solids);
    for (std::int64_t k = part.begin; k < part.end; ++k) {
      slab[distinct[k] - planes.begin] = pool.share(linker.link(distinct[k]));
    }
  });
  for (std::size_t k = 1; k < slab.size(); ++k) {
    if (!slab[k]) slab[k] = slab[k - 1];
  }
  return slab;
}

void Scene::solid_flags(PlaneRange planes, std::span<std::uint8_t> flags) const {
  const std::int64_t plane_cells = state_->setup.grid.plane_cells();
  geometry::for_parts(planes, state_->threads, [&](PlaneRange part) {
    for (std::int64_t p = part.begin; p < part.end; ++p) {
      std::uint8_t* plane = &flags[(p - planes.begin) * plane_cells];
      std::fill_n(plane, plane_cells, 0);
      for (const BodyRuns& solid : state_->solids.in_plane(p)) {
        for (const geometry::Run& run : solid.runs) std::fill(plane + run.begin, plane + run.end, 1);
      }
    }
  });
}

bool Scene::is_solid(const CellIndex& cell) const {
  const Grid& grid = state_->setup.grid;
  const auto number = static_cast<std::uint32_t>(grid.number_of(cell) % grid.plane_cells());
  const std::vector<BodyRuns>& solids = state_->solids.in_plane(cell[grid.dimensions - 1]);
  return std::any_of(solids.begin(), solids.end(),
                     [number](const BodyRuns& solid) { return geometry::contains(solid.runs, number); });
}

bool Scene::is_on_surface(const Vec3& at) const {
  const std::vector<geometry::PlacedBody>& bodies = state_->solids.bodies();
  return std::any_of(bodies.begin(), bodies.end(), [&](const geometry::PlacedBody& body) { return body.touches(at); });
}

const Survey& Scene::survey() const {
  const std::lock_guard lock(state_->survey_mutex);
  if (!state_->survey) state_->survey = geometry::take_survey(state_->setup, state_->solids, state_->threads);
  return *state_->survey;
}

}  // namespace lbm
