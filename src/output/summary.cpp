#include <fmt/core.h>

#include <span>

#include "output/json.hpp"
#include "output/record_views.hpp"
#include "output/results_writer.hpp"

namespace lbm {
namespace {

/// The components of a vector that a run has.
struct Components {
  std::size_t first = 0;
  std::size_t count = 3;

  Json operator()(const Vec3& vector) const { return Json::array_of(std::span(vector).subspan(first, count)); }
};

void add_point_value(Json& json, const PointValue& value, const std::string& suffix, Components components) {
  json.set("velocity" + suffix, components(value.velocity)).set("pressure" + suffix, value.pressure);
}

Json probe_json(const ProbeResult& probe, Components components) {
  Json json = Json::object().set("position", components(probe.position));
  add_point_value(json, probe.value, "", components);
  if (probe.mean) add_point_value(json, *probe.mean, "_mean", components);
  if (probe.rms) add_point_value(json, *probe.rms, "_rms", components);
  return json;
}

Json line_json(const LineResult& line) {
  Json json = Json::object().set("points", std::ssize(line.positions));
  if (const auto& comparison = line.comparison) {
    json.set("reference", comparison->reference.name).set("quantity", comparison->reference.quantity);
    json.set("max_error", comparison->max_error).set("rms_error", comparison->rms_error);
  }
  return json;
}

void add_load(Json& json, const std::string& key, const Vec3& value, const std::optional<TimeStatistics>& statistics,
              Components components) {
  json.set(key, components(value));
  if (!statistics) return;
  json.set(key + "_mean", components(statistics->mean)).set(key + "_rms", components(statistics->rms));
  if (statistics->confidence) json.set(key + "_confidence", components(*statistics->confidence));
}

Json body_json(const BodyResult& body, Components components) {
  Json json = Json::object();
  add_load(json, "force", body.force, body.force_statistics, components);
  if (body.coefficients) add_load(json, "coefficients", *body.coefficients, body.coefficient_statistics, components);
  add_load(json, "torque", body.torque, body.torque_statistics, components.count == 2 ? Components{2, 1} : components);
  return json.set("centre", components(body.centre))
      .set("strouhal", body.strouhal)
      .set("area", body.area)
      .set("volume", body.volume);
}

template <class Result, class Convert>
void add_by_name(Json& json, const std::string& key, const std::vector<Result>& results, const Convert& convert) {
  if (results.empty()) return;
  Json named = Json::object();
  for (const Result& result : results) named.set(result.name, convert(result));
  json.set(key, named);
}

void add_setup(Json& json, const RunRecord& record) {
  json.set("cells", Json::array_of(std::span(record.grid.cells).first(record.grid.dimensions)));
  json.set("dx", record.units.dx).set("dt", record.units.dt).set("reynolds", record.reynolds);
  json.set("tau", record.numerics.tau).set("lattice", name_of(record.numerics.lattice));
  json.set("collision", name_of(record.numerics.collision));
  if (record.numerics.smagorinsky > 0) json.set("smagorinsky", record.numerics.smagorinsky);
}

void add_execution(Json& json, const RunRecord& record) {
  json.set("layout", record.layout).set("precision", name_of(record.precision)).set("device", record.device);
  json.set("threads", record.threads).set("ranks", record.ranks).set("fused_steps", record.fused_steps);
  if (!record.tile.empty()) json.set("tile", record.tile);
  if (const auto mlups = reported_mlups(record)) {
    json.set("mlups", *mlups).set("too_short", record.too_short).set("cache_resident", record.cache_resident);
  }
  json.set("wall_seconds", record.wall_seconds).set("bytes_per_cell", record.bytes_per_cell);
}

void add_pores(Json& json, const RunRecord& record) {
  json.set("porosity", record.porosity);
  if (record.connectivity) {
    Json axes = Json::array();
    for (int a = 0; a < record.grid.dimensions; ++a) {
      if (record.connectivity->percolates[a]) axes.push(axis_name(a));
    }
    json.set("connected_axes", axes);
  }
  if (record.permeability) {
    json.set("permeability", *record.permeability)
        .set("permeability_darcy", *record.permeability / kSquareMetresPerDarcy);
  }
}

}  // namespace

std::string summary_json(const RunRecord& record) {
  const Components components{0, static_cast<std::size_t>(record.grid.dimensions)};
  Json json = Json::object();
  json.set("format_version", kResultsFormatVersion).set("version", record.provenance.version).set("case", record.name);
  json.set("status", name_of(record.status));
  if (!record.message.empty()) json.set("message", record.message);
  json.set("steps", record.steps).set("time", record.time);
  add_setup(json, record);
  add_execution(json, record);
  json.set("mass_drift", record.mass_drift);
  if (record.checksum) json.set("checksum", fmt::format("{:016x}", *record.checksum));
  json.set("resumed_from_step", record.resumed_from_step).set("remaining_change", record.remaining_change);
  json.set("average_from", record.average_from);
  add_by_name(json, "probes", record.probes, [&](const ProbeResult& probe) { return probe_json(probe, components); });
  add_by_name(json, "lines", record.lines, line_json);
  add_by_name(json, "bodies", record.bodies, [&](const BodyResult& body) { return body_json(body, components); });
  add_pores(json, record);
  if (!record.warnings.empty()) json.set("warnings", Json::array_of(record.warnings));
  if (!record.notes.empty()) json.set("notes", Json::array_of(record.notes));
  return json.str();
}

}  // namespace lbm
