#include "output/frame_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "lbm/errors.hpp"
#include "output/escape.hpp"

namespace lbm {
namespace {

constexpr const char* kGeometryFile = "geometry.vtkhdf";
constexpr std::string_view kFramePrefix = "frames/step_";
/// A longer index is rewritten only once a second, or quick frames would cost the square of their number.
constexpr std::size_t kShortIndexFrames = 64;

std::string index_attribute(const FrameField& field, const std::string& cells, const std::string& file, bool bytes) {
  const bool vector = field.components == 3;
  return fmt::format(
      "  <Attribute Name=\"{0}\" AttributeType=\"{1}\" Center=\"Node\">\n"
      "   <DataItem Dimensions=\"{2}{3}\" NumberType=\"{4}\" Precision=\"{5}\" Format=\"HDF\">"
      "{6}:/VTKHDF/PointData/{0}</DataItem></Attribute>\n",
      escape_markup(field.name), vector ? "Vector" : "Scalar", cells, vector ? " 3" : "", bytes ? "UChar" : "Float",
      bytes ? 1 : 4, file);
}

/// XDMF lists every triple as z y x. A 2D frame is a 3D mesh too, since ParaView puts a 2D mesh in the y-z plane.
std::string index_entry(const FrameHeader& header, const std::string& file) {
  const std::string cells = fmt::format("{} {} {}", header.cells[2], header.cells[1], header.cells[0]);
  const auto triple = [](double x, double y, double z) {
    return fmt::format(
        R"(<DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{:.17g} {:.17g} {:.17g}</DataItem>)",
        z, y, x);
  };
  const Vec3& origin = header.first_centre;
  std::string text = fmt::format(
      " <Grid Name=\"frame\" GridType=\"Uniform\"><Time Value=\"{:.17g}\"/>\n"
      "  <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"{}\"/>\n"
      "  <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n   {}\n   {}</Geometry>\n",
      header.time, cells, triple(origin[0], origin[1], origin[2]),
      triple(header.spacing, header.spacing, header.spacing));
  std::map<std::string, std::string> attributes;  // by name, as when read back from a frame
  for (const FrameField& field : header.fields) attributes[field.name] = index_attribute(field, cells, file, false);
  for (const auto& [name, attribute] : attributes) text += attribute;
  return text + index_attribute({"flags", 1, {}}, cells, file, true) + " </Grid>\n";
}

std::string index_of(const std::string& entries) {
  return "<?xml version=\"1.0\"?>\n"
         "<Xdmf Version=\"2.0\"><Domain><Grid Name=\"run\" GridType=\"Collection\" CollectionType=\"Temporal\">\n" +
         entries + "</Grid></Domain></Xdmf>\n";
}

}  // namespace

std::string frame_file(std::int64_t step) { return fmt::format("{}{:010}.vtkhdf", kFramePrefix, step); }

std::optional<std::int64_t> step_of_frame_file(const std::string& name) {
  if (!name.starts_with(kFramePrefix)) return {};
  std::int64_t step = 0;
  std::from_chars(name.data() + kFramePrefix.size(), name.data() + name.size(), step);
  return name == frame_file(step) ? std::optional(step) : std::nullopt;
}

FrameSeries::FrameSeries(OutputFolder& folder, Provenance provenance)
    : folder_(folder), provenance_(std::move(provenance)) {}

FrameSeries::~FrameSeries() {
  try {
    flush();
  } catch (const std::exception&) {
    // The run is already failing, and resuming rebuilds the index.
  }
}

void FrameSeries::resume_after(std::int64_t step) {
  entries_.clear();
  std::vector<std::string> later;
  for (const std::string& name : folder_.files(kFramePrefix)) {
    const auto frame_step = step_of_frame_file(name);
    if (!frame_step) continue;
    if (*frame_step > step) {
      later.push_back(name);
      continue;
    }
    try {
      entries_[*frame_step] = index_entry(FrameReader(folder_.path() / name).header(), name);
    } catch (const InputError&) {
      // A frame damaged since it was written stays on disk, unlisted, and does not hold up the run.
    }
  }
  index_lags_ = true;
  flush();
  for (const std::string& name : later) folder_.remove(name);
}

FrameWriter FrameSeries::start(FrameHeader header) {
  PendingFile file = folder_.create(frame_file(header.step));
  return {std::move(file), std::move(header), provenance_};
}

void FrameSeries::finish(FrameWriter& frame) {
  frame.commit();
  entries_[frame.header().step] = index_entry(frame.header(), frame_file(frame.header().step));
  index_lags_ = true;
  if (entries_.size() <= kShortIndexFrames || std::chrono::steady_clock::now() >= index_due_) flush();
}

void FrameSeries::flush() {
  if (!index_lags_) return;
  if (entries_.empty()) {
    folder_.remove(kIndexFile);  // an empty index crashes ParaView
  } else {
    std::string entries;
    for (const auto& [step, entry] : entries_) entries += entry;
    folder_.write(kIndexFile, index_of(entries));
  }
  index_lags_ = false;
  index_due_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
}

FilePlan geometry_files() { return plan_of({kGeometryFile, kGeometryIndexFile}); }

FrameWriter start_geometry(OutputFolder& folder, FrameHeader header, const Provenance& provenance) {
  return {folder.create(kGeometryFile), std::move(header), provenance};
}

void finish_geometry(OutputFolder& folder, FrameWriter& frame) {
  frame.commit();
  folder.write(kGeometryIndexFile, index_of(index_entry(frame.header(), kGeometryFile)));
}

}  // namespace lbm
