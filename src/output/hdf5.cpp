#include <algorithm>
#include <functional>
#include <numeric>

#include "output/hdf5_file.hpp"

namespace lbm::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

hid_t native(Type type) {
  const hid_t types[] = {H5T_NATIVE_UINT8,  H5T_NATIVE_INT32, H5T_NATIVE_INT64,
                         H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types[static_cast<int>(type)];
}

Handle string_type(const OpenFile& file, std::size_t size) {
  Handle type = file.own(H5Tcopy(H5T_C_S1));
  file.check(H5Tset_size(type, size));
  file.check(size == H5T_VARIABLE ? H5Tset_cset(type, H5T_CSET_UTF8) : H5Tset_strpad(type, H5T_STR_NULLPAD));
  return type;
}

void put_attribute(const OpenFile& file, hid_t object, const std::string& name, hid_t type, const Shape& shape,
                   const void* values) {
  const Handle attribute =
      file.own(H5Acreate2(object, name.c_str(), type, file.space(shape), H5P_DEFAULT, H5P_DEFAULT));
  file.check(H5Awrite(attribute, type, values));
}

Handle open_attribute(const OpenFile& file, hid_t object, const std::string& name, std::size_t size) {
  Handle attribute = file.own(H5Aopen(object, name.c_str(), H5P_DEFAULT));
  if (!std::cmp_equal(file.check(H5Sget_simple_extent_npoints(file.own(H5Aget_space(attribute)))), size)) {
    file.fail("the attribute " + name + " has the wrong size");
  }
  return attribute;
}

struct Slab {
  Handle in_memory;
  Handle in_file;
};

// Both spaces have the same shape, or the library would map a chunked dataset one value at a time.
Slab select(const OpenFile& file, Shape shape, std::int64_t first, std::size_t size) {
  Handle in_file = file.space(shape);
  const auto values = static_cast<std::int64_t>(size);
  const std::int64_t slice =
      shape.empty() ? 0 : std::accumulate(shape.begin() + 1, shape.end(), std::int64_t{1}, std::multiplies<>());
  if (slice == 0 || values % slice != 0 || first < 0 || first + values / slice > shape[0]) {
    file.fail("a dataset does not have the expected shape");
  }
  shape[0] = values / slice;
  const std::vector<hsize_t> count(shape.begin(), shape.end());
  std::vector<hsize_t> start(shape.size());
  start[0] = first;
  file.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return {file.space(shape), std::move(in_file)};
}

}  // namespace

void Object::write_attribute(const std::string& name, Type type, const Shape& shape, const void* values) const {
  const LibraryLock lock;
  put_attribute(*file_, id_, name, native(type), shape, values);
}

void Object::set_text_attribute(const std::string& name, const std::string& text) const {
  const LibraryLock lock;
  put_attribute(*file_, id_, name, string_type(*file_, std::max<std::size_t>(text.size(), 1)), {}, text.c_str());
}

bool Object::has_attribute(const std::string& name) const {
  const LibraryLock lock;
  return file_->check(H5Aexists(id_, name.c_str())) > 0;
}

void Object::read_attribute(const std::string& name, Type type, std::size_t size, void* values) const {
  const LibraryLock lock;
  file_->check(H5Aread(open_attribute(*file_, id_, name, size), native(type), values));
}

std::string Object::text_attribute(const std::string& name) const {
  const LibraryLock lock;
  const Handle attribute = open_attribute(*file_, id_, name, 1);
  std::string text(H5Tget_size(file_->own(H5Aget_type(attribute))), '\0');
  file_->check(H5Aread(attribute, string_type(*file_, text.size()), text.data()));
  return text.substr(0, text.find('\0'));
}

Shape Dataset::shape() const {
  const LibraryLock lock;
  const Handle space = file_->own(H5Dget_space(id_));
  std::vector<hsize_t> sizes(file_->check(H5Sget_simple_extent_ndims(space)));
  file_->check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return {sizes.begin(), sizes.end()};
}

std::size_t Dataset::size() const {
  const LibraryLock lock;
  return file_->check(H5Sget_simple_extent_npoints(file_->own(H5Dget_space(id_))));
}

void Dataset::write_slab(std::int64_t first, Type type, std::size_t size, const void* values) const {
  if (size == 0) return;
  const LibraryLock lock;
  const Slab slab = select(*file_, shape(), first, size);
  file_->check(H5Dwrite(id_, native(type), slab.in_memory, slab.in_file, H5P_DEFAULT, values));
}

void Dataset::read_slab(std::int64_t first, Type type, std::size_t size, void* values) const {
  if (size == 0) return;
  const LibraryLock lock;
  const Slab slab = select(*file_, shape(), first, size);
  file_->check(H5Dread(id_, native(type), slab.in_memory, slab.in_file, H5P_DEFAULT, values));
}

Group Group::create_group(const std::string& name) const {
  const LibraryLock lock;
  const Handle properties = file_->timeless(H5P_GROUP_CREATE);
  return {file_, file_->keep(H5Gcreate2(id_, name.c_str(), file_->utf8_link(), properties, H5P_DEFAULT))};
}

Dataset Group::create_dataset(const std::string& name, Type type, const Shape& shape,
                              std::optional<std::int64_t> chunk_slices) const {
  const LibraryLock lock;
  const Handle properties = file_->timeless(H5P_DATASET_CREATE);
  if (chunk_slices) {
    std::vector<hsize_t> chunk(shape.begin(), shape.end());
    chunk.at(0) = std::min(*chunk_slices, shape.at(0));
    file_->check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
    file_->check(H5Pset_deflate(properties, 1));
  }
  return {file_, file_->keep(H5Dcreate2(id_, name.c_str(), native(type), file_->space(shape), file_->utf8_link(),
                                        properties, H5P_DEFAULT))};
}

void Group::create_soft_link(const std::string& name, const std::string& target) const {
  const LibraryLock lock;
  file_->check(H5Lcreate_soft(target.c_str(), id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

void Group::write_strings(const std::string& name, const Shape& shape, const std::vector<std::string>& texts) const {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) pointers.push_back(text.c_str());
  const LibraryLock lock;
  const Handle type = string_type(*file_, H5T_VARIABLE);
  const hid_t created = file_->keep(H5Dcreate2(id_, name.c_str(), type, file_->space(shape), file_->utf8_link(),
                                               file_->timeless(H5P_DATASET_CREATE), H5P_DEFAULT));
  if (!texts.empty()) file_->check(H5Dwrite(created, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
}

void Group::write_text(const std::string& name, const std::string& text) const { write_strings(name, {}, {text}); }

void Group::write_texts(const std::string& name, const std::vector<std::string>& texts) const {
  write_strings(name, {std::ssize(texts)}, texts);
}

bool Group::contains(const std::string& name) const {
  const LibraryLock lock;
  return file_->check(H5Lexists(id_, name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> found;
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t*, void* out) -> herr_t {
    static_cast<std::vector<std::string>*>(out)->emplace_back(name);
    return 0;
  };
  const LibraryLock lock;
  file_->check(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &found));
  return found;
}

Group Group::group(const std::string& name) const {
  const LibraryLock lock;
  return {file_, file_->keep(H5Gopen2(id_, name.c_str(), H5P_DEFAULT))};
}

Dataset Group::dataset(const std::string& name) const {
  const LibraryLock lock;
  return {file_, file_->keep(H5Dopen2(id_, name.c_str(), H5P_DEFAULT))};
}

std::vector<std::string> Group::read_texts(const std::string& name) const {
  const Dataset found = dataset(name);
  std::vector<char*> pointers(found.size());
  if (pointers.empty()) return {};
  const LibraryLock lock;
  file_->check(H5Dread(found.id_, string_type(*file_, H5T_VARIABLE), H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()));
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer == nullptr ? "" : pointer);
    H5free_memory(pointer);
  }
  return texts;
}

std::string Group::read_text(const std::string& name) const {
  const std::vector<std::string> texts = read_texts(name);
  if (texts.size() != 1) file_->fail(name + " is not one string");
  return texts.front();
}

void write_provenance(const Group& parent, const Provenance& provenance) {
  const Group group = parent.create_group("provenance");
  group.write_text("case", provenance.case_yaml);
  group.write_text("version", provenance.version);
  group.write_text("command", provenance.command);
  group.write_text("device", provenance.device);
}

}  // namespace lbm::hdf5
