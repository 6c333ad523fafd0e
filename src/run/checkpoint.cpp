#include "run/checkpoint.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <future>

#include "lbm/errors.hpp"
#include "run/slabs.hpp"

namespace lbm {
namespace {

class Checksum {
 public:
  template <class Values>
  void add(const Values& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) crc_ = crc32_z(crc_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  void write_to(const hdf5::Object& object) const { object.set_attribute<std::uint64_t>("crc32", crc_); }
  void verify(const hdf5::Object& object, const char* what) const {
    if (object.attribute<std::uint64_t>("crc32") != crc_)
      throw SystemError(fmt::format("its {} fail their checksum", what));
  }

 private:
  uLong crc_ = 0;
};

Checksum checksum_of(const SavedState& state) {
  Checksum checksum;
  checksum.add(std::array{state.step});
  for (const auto& [key, value] : state.identity) {
    checksum.add(key);
    checksum.add(value);
  }
  for (const Column& column : state.history.columns) {
    checksum.add(column.name);
    checksum.add(column.values);
  }
  for (const auto& [name, values] : state.arrays) {
    checksum.add(name);
    checksum.add(values);
  }
  return checksum;
}

void write_columns(const hdf5::Group& group, const std::vector<Column>& columns) {
  std::vector<std::string> names;
  for (const Column& column : columns) {
    group.write(std::to_string(names.size()), column.values);
    names.push_back(column.name);
  }
  group.write_texts("names", names);
}

std::vector<Column> read_columns(const hdf5::Group& group) {
  std::vector<Column> columns;
  for (const std::string& name : group.read_texts("names")) {
    columns.push_back({name, group.read<double>(std::to_string(columns.size()))});
  }
  return columns;
}

const char* name_of(Store store) { return store == Store::populations ? "populations" : "means"; }

/// Passes each slab through two stages. The second works on one slab, on a thread of its own, while the first works
/// on the next.
template <class First, class Second>
void pipeline(const Grid& grid, std::int64_t bytes_per_plane, First first, Second second) {
  std::array<std::vector<std::byte>, 2> buffers;
  std::future<void> behind;
  std::size_t turn = 0;
  for (const PlaneRange planes : slabs_of({0, grid.planes()}, planes_per_slab(bytes_per_plane))) {
    std::vector<std::byte>& buffer = buffers[turn++ % 2];
    buffer.resize(planes.size() * bytes_per_plane);
    first(planes, buffer);
    if (behind.valid()) behind.get();
    behind = std::async(std::launch::async, second, planes, std::cref(buffer));
  }
  behind.get();
}

void write_store(const hdf5::Group& root, Store store, const Grid& grid, Backend& backend) {
  const auto bytes_per_plane = static_cast<std::int64_t>(backend.bytes_per_plane(store));
  const hdf5::Dataset dataset = root.create_dataset(name_of(store), hdf5::Type::u8, {grid.planes(), bytes_per_plane});
  Checksum checksum;
  pipeline(
      grid, bytes_per_plane,
      [&](PlaneRange planes, std::vector<std::byte>& bytes) {
        backend.read_store(store, planes, bytes);
        checksum.add(bytes);
      },
      [&](PlaneRange planes, const std::vector<std::byte>& bytes) { dataset.write(planes.begin, bytes); });
  checksum.write_to(dataset);
}

}  // namespace

void write_header(const hdf5::Group& root, const Identity& identity) {
  root.set_attribute("format_version", kCheckpointFormatVersion);
  std::vector<std::string> texts;
  for (const auto& [key, value] : identity) texts.insert(texts.end(), {key, value});
  root.write_texts("identity", texts);
}

Identity read_header(const hdf5::Group& root) {
  const auto version = root.attribute<std::int32_t>("format_version");
  if (version != kCheckpointFormatVersion) {
    throw SystemError(
        fmt::format("it has format version {}, and this lbm reads version {}", version, kCheckpointFormatVersion));
  }
  const std::vector<std::string> texts = root.read_texts("identity");
  Identity identity;
  for (std::size_t i = 0; i + 1 < texts.size(); i += 2) identity[texts[i]] = texts[i + 1];
  return identity;
}

void write_checkpoint(PendingFile pending, const SavedState& state, const Provenance& provenance, const Grid& grid,
                      Backend& backend, bool with_means) {
  hdf5::File file(std::move(pending));
  write_header(file, state.identity);
  hdf5::write_provenance(file, provenance);
  file.set_attribute("step", state.step);
  checksum_of(state).write_to(file);
  write_columns(file.create_group("history"), state.history.columns);
  std::vector<Column> arrays;
  arrays.reserve(state.arrays.size());
  for (const auto& [name, values] : state.arrays) arrays.push_back({name, values});
  write_columns(file.create_group("monitors"), arrays);

  write_store(file, Store::populations, grid, backend);
  if (with_means) write_store(file, Store::means, grid, backend);
  file.commit();
}

SavedState read_saved_state(const std::filesystem::path& file) {
  const hdf5::File root(file);
  SavedState state;
  state.identity = read_header(root);
  state.step = root.attribute<std::int64_t>("step");
  state.history.columns = read_columns(root.group("history"));
  for (Column& array : read_columns(root.group("monitors"))) state.arrays[array.name] = std::move(array.values);
  checksum_of(state).verify(root, "history and monitors");
  return state;
}

void read_saved_store(const std::filesystem::path& file, Store store, const Grid& grid, Backend& backend) {
  const hdf5::File root(file);
  const hdf5::Dataset dataset = root.dataset(name_of(store));
  const auto bytes_per_plane = static_cast<std::int64_t>(backend.bytes_per_plane(store));
  if (dataset.shape() != hdf5::Shape{grid.planes(), bytes_per_plane}) {
    throw SystemError(fmt::format("its {} are of another size", name_of(store)));
  }
  Checksum checksum;
  pipeline(
      grid, bytes_per_plane,
      [&](PlaneRange planes, std::vector<std::byte>& bytes) {
        dataset.read(planes.begin, bytes);
        backend.write_store(store, planes, bytes);
      },
      [&](PlaneRange /*planes*/, const std::vector<std::byte>& bytes) { checksum.add(bytes); });
  checksum.verify(dataset, name_of(store));
}

}  // namespace lbm
