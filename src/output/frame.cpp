#include "output/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lbm/errors.hpp"

namespace lbm {
namespace {

constexpr const char* kFlags = "flags";
constexpr std::int64_t kFlagChunkBytes = 1 << 18;

/// VTKHDF has no z axis in the datasets of a flat frame.
hdf5::Shape shape_of(const CellIndex& cells, int components) {
  hdf5::Shape shape{cells[2], cells[1], cells[0]};
  if (cells[2] == 1) shape.erase(shape.begin());
  if (components > 1) shape.push_back(components);
  return shape;
}

std::int64_t plane_cells(const CellIndex& cells) { return cells[0] * (cells[2] == 1 ? 1 : cells[1]); }

hdf5::Group write_image(const hdf5::File& file, const FrameHeader& header) {
  file.set_attribute("format_version", kFrameFormatVersion);
  file.set_attribute("step", header.step);
  file.set_attribute("time", header.time);
  const hdf5::Group image = file.create_group("VTKHDF");
  const CellIndex& n = header.cells;
  image.set_array_attribute("Version", std::array<std::int64_t, 2>{1, 0});
  image.set_text_attribute("Type", "ImageData");
  image.set_array_attribute("WholeExtent", std::array<std::int64_t, 6>{0, n[0] - 1, 0, n[1] - 1, 0, n[2] - 1});
  image.set_array_attribute("Origin", header.first_centre);
  image.set_array_attribute("Spacing", Vec3{header.spacing, header.spacing, header.spacing});
  image.set_array_attribute("Direction", std::array<double, 9>{1, 0, 0, 0, 1, 0, 0, 0, 1});
  file.create_soft_link("fields", "/VTKHDF/PointData");
  return image.create_group("PointData");
}

InputError not_a_frame(const std::filesystem::path& file, const std::string& reason) {
  return InputError{
      fmt::format("{} is not a frame that this lbm can read ({}). Name a file such as "
                  "out/CASE/frames/step_0000001000.vtkhdf.",
                  file.string(), reason)};
}

hdf5::File open_frame(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) throw not_a_frame(file, "there is no such file");
  try {
    return hdf5::File(file);
  } catch (const SystemError& error) {
    throw not_a_frame(file, error.what());
  }
}

}  // namespace

FrameHeader frame_header(const Case& setup, const CellRegion& region, std::int64_t step,
                         std::vector<FrameField> fields) {
  FrameHeader header{step,           static_cast<double>(step) * setup.units.dt,
                     {1, 1, 1},      setup.centre_of(region.begin),
                     setup.units.dx, std::move(fields)};
  for (int a = 0; a < setup.grid.dimensions; ++a) header.cells[a] = region.end[a] - region.begin[a];
  return header;
}

FrameWriter::FrameWriter(PendingFile file, FrameHeader header, const Provenance& provenance)
    : header_(std::move(header)), file_(std::move(file)) {
  const hdf5::Group points = write_image(file_, header_);
  hdf5::write_provenance(file_, provenance);
  const CellIndex& cells = header_.cells;
  const auto add = [&](const FrameField& field, hdf5::Type type, std::optional<std::int64_t> chunk_planes) {
    const hdf5::Dataset dataset =
        points.create_dataset(field.name, type, shape_of(cells, field.components), chunk_planes);
    dataset.set_text_attribute("units", field.units);
    targets_.emplace(field.name, Target{dataset, plane_cells(cells) * field.components,
                                        cells[0] * cells[1] * cells[2] * field.components});
  };
  for (const FrameField& field : header_.fields) {
    add(field, hdf5::Type::f32, {});
    if (field.name == "pressure") points.set_text_attribute("Scalars", field.name);
    if (field.name == "velocity") points.set_text_attribute("Vectors", field.name);
  }
  const std::int64_t chunk_planes = std::max<std::int64_t>(1, kFlagChunkBytes / plane_cells(cells));
  flag_chunk_size_ = chunk_planes * plane_cells(cells);
  add({kFlags, 1, "0 fluid, 1 solid"}, hdf5::Type::u8, chunk_planes);
}

std::int64_t FrameWriter::claim(Target& target, std::size_t values) {
  const auto count = static_cast<std::int64_t>(values);
  const std::int64_t first = target.next_slice;
  target.next_slice += count / target.slice_values;
  target.values_left -= count;
  return first;
}

void FrameWriter::append(const std::string& field, std::span<const float> values) {
  Target& target = targets_.at(field);
  target.dataset.write(claim(target, values.size()), values);
  file_.start_writeback();
}

// Flags are gathered into whole chunks, so that each is compressed once, and only if it holds a solid cell.
void FrameWriter::append_flags(std::span<const std::uint8_t> flags) {
  while (!flags.empty()) {
    const auto part = flags.first(std::min(flags.size(), flag_chunk_size_ - flag_chunk_.size()));
    flag_chunk_.insert(flag_chunk_.end(), part.begin(), part.end());
    flags = flags.subspan(part.size());
    if (flag_chunk_.size() == flag_chunk_size_) write_flag_chunk();
  }
}

void FrameWriter::write_flag_chunk() {
  Target& target = targets_.at(kFlags);
  const std::int64_t first = claim(target, flag_chunk_.size());
  if (flag_chunk_ != std::vector<std::uint8_t>(flag_chunk_.size())) target.dataset.write(first, flag_chunk_);
  flag_chunk_.clear();
}

void FrameWriter::commit() {
  write_flag_chunk();
  for (const auto& [name, target] : targets_) {
    if (target.values_left != 0) throw std::logic_error("the frame's field " + name + " has the wrong length");
  }
  file_.commit();
}

FrameReader::FrameReader(const std::filesystem::path& file) : path_(file), file_(open_frame(file)) {
  try {
    read_header();
  } catch (const SystemError& error) {
    throw not_a_frame(path_, error.what());
  }
}

void FrameReader::read_header() {
  if (!file_.has_attribute("format_version") || !file_.contains("VTKHDF"))
    throw not_a_frame(path_, "it holds no fields");
  if (const auto version = file_.attribute<std::int32_t>("format_version"); version != kFrameFormatVersion) {
    throw not_a_frame(path_, fmt::format("its format version is {}, not {}", version, kFrameFormatVersion));
  }
  header_.step = file_.attribute<std::int64_t>("step");
  header_.time = file_.attribute<double>("time");
  const hdf5::Group image = file_.group("VTKHDF");
  const auto extent = image.array_attribute<std::int32_t>("WholeExtent", 6);
  const auto origin = image.array_attribute<double>("Origin", 3);
  header_.spacing = image.array_attribute<double>("Spacing", 3)[0];
  for (std::size_t a = 0; a < 3; ++a) {
    header_.cells[a] = std::int64_t{extent[2 * a + 1]} + 1;
    header_.first_centre[a] = origin[a];
    if (header_.cells[a] < 1 || !std::isfinite(origin[a]) || !std::isfinite(header_.spacing) || header_.spacing <= 0) {
      throw not_a_frame(path_, "its grid is not valid");
    }
  }
  const hdf5::Group points = image.group("PointData");
  for (const std::string& name : points.names()) {
    const hdf5::Dataset dataset = points.dataset(name);
    const int components = dataset.shape() == shape_of(header_.cells, 1) ? 1 : 3;
    if (dataset.shape() != shape_of(header_.cells, components))
      throw not_a_frame(path_, name + " does not fit its grid");
    if (name == kFlags) continue;
    header_.fields.push_back({name, components, dataset.has_attribute("units") ? dataset.text_attribute("units") : ""});
  }
}

bool FrameReader::has(const std::string& field) const {
  return std::any_of(header_.fields.begin(), header_.fields.end(),
                     [&](const FrameField& f) { return f.name == field; });
}

template <class T>
std::vector<T> FrameReader::read_planes(const std::string& field, int components, PlaneRange planes) const {
  std::vector<T> values(planes.size() * plane_cells(header_.cells) * components);
  file_.dataset("VTKHDF/PointData/" + field).read(planes.begin, values);
  return values;
}

std::vector<float> FrameReader::read(const std::string& field, PlaneRange planes) const {
  for (const FrameField& stored : header_.fields) {
    if (stored.name == field) return read_planes<float>(field, stored.components, planes);
  }
  throw InputError(
      fmt::format("{} holds no {}. Add it to output.fields.what in the run that writes it.", path_.string(), field));
}

std::vector<std::uint8_t> FrameReader::read_flags(PlaneRange planes) const {
  return read_planes<std::uint8_t>(kFlags, 1, planes);
}

}  // namespace lbm
