#include "run/frame_output.hpp"

#include <algorithm>
#include <limits>

#include "cpu/host_memory.hpp"
#include "run/slabs.hpp"

namespace lbm {
namespace {

constexpr std::int64_t kSlabBytesPerCell = 4 * sizeof(float) + 1;
constexpr std::int64_t kPoolBytes = 1 << 30;
constexpr std::int64_t kMostSlabs = 64;

bool wants(const Case& setup, Field field) {
  const std::vector<Field>& what = setup.output.fields.what;
  return std::find(what.begin(), what.end(), field) != what.end();
}

FrameField frame_field(Field field, Statistic statistic = Statistic::instant) {
  const std::string prefix = statistic == Statistic::mean ? "mean_" : statistic == Statistic::rms ? "rms_" : "";
  if (field == Field::velocity) return {prefix + "velocity", 3, "length/time"};
  if (field == Field::pressure) return {prefix + "pressure", 1, "mass/(length time^2)"};
  if (field == Field::vorticity) return {"vorticity", 3, "1/time"};
  return {"q_criterion", 1, "1/time^2"};
}

std::vector<Statistic> statistics_of_frame(bool with_means) {
  if (with_means) return {Statistic::instant, Statistic::mean, Statistic::rms};
  return {Statistic::instant};
}

std::vector<Field> fields_of(const Case& setup, Statistic statistic) {
  return statistic == Statistic::instant ? setup.output.fields.what : std::vector{Field::velocity, Field::pressure};
}

std::vector<FrameField> frame_fields(const Case& setup, bool with_means) {
  std::vector<FrameField> fields;
  for (const Statistic statistic : statistics_of_frame(with_means)) {
    for (const Field field : fields_of(setup, statistic)) fields.push_back(frame_field(field, statistic));
  }
  return fields;
}

std::int64_t cell_count(const CellRegion& region) {
  return (region.end[0] - region.begin[0]) * (region.end[1] - region.begin[1]) * (region.end[2] - region.begin[2]);
}

/// The values of `region`, out of those of a slab. They are gathered in `spare` unless they are contiguous already.
template <class T>
std::span<const T> crop(const std::vector<T>& values, const Grid& grid, const FieldSlab& slab, const CellRegion& region,
                        std::vector<T>& spare) {
  const std::int64_t components = std::ssize(values) / std::ssize(slab.solid);
  const auto start_of = [&](const CellIndex& cell) {
    return values.data() + components * (grid.number_of(cell) - slab.planes.begin * grid.plane_cells());
  };
  const T* end = start_of({region.end[0], region.end[1] - 1, region.end[2] - 1});
  if (end - start_of(region.begin) == components * cell_count(region)) return {start_of(region.begin), end};
  spare.clear();
  for (std::int64_t z = region.begin[2]; z < region.end[2]; ++z) {
    for (std::int64_t y = region.begin[1]; y < region.end[1]; ++y) {
      spare.insert(spare.end(), start_of({region.begin[0], y, z}), start_of({region.end[0], y, z}));
    }
  }
  return spare;
}

}  // namespace

std::int64_t frame_bytes(const Case& setup) {
  if (setup.output.fields.what.empty()) return 0;
  std::int64_t components = 0;
  for (const FrameField& field : frame_fields(setup, setup.output.average_from.has_value()))
    components += field.components;
  return components * std::int64_t{sizeof(float)} * cell_count(setup.output.fields.region);
}

FrameOutput::FrameOutput(const Case& setup, const Placement& placement, OutputFolder& folder,
                         const Provenance& provenance)
    // On a CPU the cores are busy stepping.
    : setup_(setup), threads_(placement.on_gpu ? placement.threads : 1), series_(folder, provenance) {
  const std::int64_t spare = placement.on_gpu ? host_memory().free_bytes : placement.free_bytes - placement.bytes;
  const std::int64_t budget = std::min(kPoolBytes, spare / 2);
  const std::int64_t plane_bytes = setup.grid.plane_cells() * kSlabBytesPerCell;
  const std::int64_t halos = 2 * halo_for(Statistic::instant);
  const std::int64_t preferred = std::max(planes_per_slab(plane_bytes), 4 * halos);
  slab_planes_ =
      std::clamp<std::int64_t>(budget / 2 / plane_bytes - halos, 1, std::min(preferred, setup.grid.planes()));
  pool_size_ = std::clamp<std::int64_t>(budget / ((slab_planes_ + halos) * plane_bytes), 1, kMostSlabs);
  series_.resume_after(std::numeric_limits<std::int64_t>::max());
}

std::int64_t FrameOutput::halo_for(Statistic statistic) const {
  const bool derives = wants(setup_, Field::vorticity) || wants(setup_, Field::q_criterion);
  return derives && statistic == Statistic::instant ? kGradientReach : 0;
}

/// The pool grows only when the disk falls behind.
FieldSlab& FrameOutput::free_slab() {
  if (worker_.wait(pool_size_ - 1) == pool_.size()) pool_.push_front(std::make_unique<FieldSlab>());
  pool_.push_back(std::move(pool_.front()));
  pool_.pop_front();
  return *pool_.back();
}

void FrameOutput::write(Backend& backend, std::int64_t step, bool with_means) {
  if (setup_.output.fields.what.empty()) return;
  const CellRegion& region = setup_.output.fields.region;
  const int axis = setup_.grid.dimensions - 1;
  std::vector<Part> parts;
  for (const Statistic statistic : statistics_of_frame(with_means)) {
    for (const PlaneRange planes : slabs_of({region.begin[axis], region.end[axis]}, slab_planes_)) {
      parts.push_back({statistic, planes, std::nullopt, false});
    }
  }
  parts.front().starts = frame_header(setup_, region, step, frame_fields(setup_, with_means));
  parts.back().ends = true;

  for (const Part& part : parts) {
    const std::int64_t halo = halo_for(part.statistic);
    FieldSlab& slab = free_slab();
    slab.read(setup_, backend, {part.planes.begin - halo, part.planes.end + halo}, part.statistic);
    worker_.submit([this, part, &slab] { store(part, slab); });
  }
}

void FrameOutput::wait() {
  worker_.wait();
  series_.flush();
}

void FrameOutput::store(const Part& part, const FieldSlab& slab) {
  if (part.starts) writer_.emplace(series_.start(*part.starts));
  append(writer_.value(), part, slab);
  if (!part.ends) return;
  series_.finish(writer_.value());
  writer_.reset();
}

void FrameOutput::append(FrameWriter& writer, const Part& part, const FieldSlab& slab) {
  const Grid& grid = setup_.grid;
  CellRegion region = setup_.output.fields.region;
  region.begin[grid.dimensions - 1] = part.planes.begin;
  region.end[grid.dimensions - 1] = part.planes.end;

  for (const Field field : fields_of(setup_, part.statistic)) {
    const std::string name = frame_field(field, part.statistic).name;
    if (field == Field::velocity) writer.append(name, crop(slab.velocity, grid, slab, region, vectors_));
    if (field == Field::pressure) writer.append(name, crop(slab.pressure, grid, slab, region, scalars_));
  }
  if (part.statistic == Statistic::instant) writer.append_flags(crop(slab.solid, grid, slab, region, flags_));
  if (halo_for(part.statistic) == 0) return;

  vectors_.resize(wants(setup_, Field::vorticity) ? 3 * cell_count(region) : 0);
  scalars_.resize(wants(setup_, Field::q_criterion) ? cell_count(region) : 0);
  derive_fields(setup_, slab, region, vectors_, scalars_, threads_);
  if (!vectors_.empty()) writer.append(frame_field(Field::vorticity).name, vectors_);
  if (!scalars_.empty()) writer.append(frame_field(Field::q_criterion).name, scalars_);
}

}  // namespace lbm
