#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "lbm/results.hpp"
#include "output/pending_file.hpp"

/// HDF5 files whose bytes depend only on what is written. Every failure throws SystemError naming the file. Calls are
/// serialised, so different threads may work on different files. Pass users' names through escape_name().
namespace lbm::hdf5 {

enum class Type { u8, i32, i64, u64, f32, f64 };

template <class T>
constexpr Type type_of() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, std::uint8_t> || std::is_same_v<U, std::byte>)
    return Type::u8;
  else if constexpr (std::is_same_v<U, std::int32_t>)
    return Type::i32;
  else if constexpr (std::is_same_v<U, std::int64_t>)
    return Type::i64;
  else if constexpr (std::is_same_v<U, std::uint64_t>)
    return Type::u64;
  else if constexpr (std::is_same_v<U, float>)
    return Type::f32;
  else {
    static_assert(std::is_same_v<U, double>, "no HDF5 type for this");
    return Type::f64;
  }
}

/// Slowest axis first; empty for a scalar.
using Shape = std::vector<std::int64_t>;

struct OpenFile;

/// A group or a dataset. It is a light handle, valid until its File is closed.
/// `Values` is any contiguous container or span of a type that type_of() knows.
class Object {
 public:
  template <class T>
  void set_attribute(const std::string& name, T value) const {
    write_attribute(name, type_of<T>(), {}, &value);
  }
  template <class Values>
  void set_array_attribute(const std::string& name, const Values& values) const {
    write_attribute(name, type_of<typename Values::value_type>(), {std::ssize(values)}, values.data());
  }
  /// Stored with a fixed size, as VTKHDF needs. For short ASCII text.
  void set_text_attribute(const std::string& name, const std::string& text) const;

  bool has_attribute(const std::string& name) const;
  template <class T>
  T attribute(const std::string& name) const {
    T value{};
    read_attribute(name, type_of<T>(), 1, &value);
    return value;
  }
  template <class T>
  std::vector<T> array_attribute(const std::string& name, std::size_t size) const {
    std::vector<T> values(size);
    read_attribute(name, type_of<T>(), size, values.data());
    return values;
  }
  std::string text_attribute(const std::string& name) const;

 protected:
  Object(std::shared_ptr<OpenFile> file, std::int64_t id) : file_(std::move(file)), id_(id) {}

  std::shared_ptr<OpenFile> file_;
  std::int64_t id_;

 private:
  void write_attribute(const std::string& name, Type type, const Shape& shape, const void* values) const;
  void read_attribute(const std::string& name, Type type, std::size_t size, void* values) const;
};

class Dataset : public Object {
 public:
  Shape shape() const;
  std::size_t size() const;  ///< in values

  /// Both move whole slices of the slowest axis, starting at slice `first`. Numbers are converted as needed.
  template <class Values>
  void write(std::int64_t first, const Values& values) const {
    write_slab(first, type_of<typename Values::value_type>(), values.size(), values.data());
  }
  template <class Values>
  void read(std::int64_t first, Values&& values) const {
    read_slab(first, type_of<std::remove_pointer_t<decltype(values.data())>>(), values.size(), values.data());
  }

 private:
  friend class Group;
  using Object::Object;
  void write_slab(std::int64_t first, Type type, std::size_t size, const void* values) const;
  void read_slab(std::int64_t first, Type type, std::size_t size, void* values) const;
};

class Group : public Object {
 public:
  Group create_group(const std::string& name) const;
  /// Contiguous, or compressed in chunks of `chunk_slices` slices; chunks that are never written read as zeros.
  Dataset create_dataset(const std::string& name, Type type, const Shape& shape,
                         std::optional<std::int64_t> chunk_slices = {}) const;
  void create_soft_link(const std::string& name, const std::string& target) const;

  /// A whole dataset, one-dimensional unless `shape` is given.
  template <class Values>
  Dataset write(const std::string& name, const Values& values, const Shape& shape = {}) const {
    const Type type = type_of<typename Values::value_type>();
    Dataset created = create_dataset(name, type, shape.empty() ? Shape{std::ssize(values)} : shape);
    created.write(0, values);
    return created;
  }
  /// UTF-8 strings.
  void write_text(const std::string& name, const std::string& text) const;
  void write_texts(const std::string& name, const std::vector<std::string>& texts) const;

  bool contains(const std::string& name) const;
  std::vector<std::string> names() const;  ///< sorted
  Group group(const std::string& name) const;
  Dataset dataset(const std::string& name) const;
  template <class T>
  std::vector<T> read(const std::string& name) const {
    const Dataset found = dataset(name);
    std::vector<T> values(found.size());
    found.read(0, values);
    return values;
  }
  std::string read_text(const std::string& name) const;
  std::vector<std::string> read_texts(const std::string& name) const;

 protected:
  using Object::Object;

 private:
  void write_strings(const std::string& name, const Shape& shape, const std::vector<std::string>& texts) const;
};

/// A file, and its root group.
class File : public Group {
 public:
  /// To write, as in `File file(folder.create("bench.h5"))`. Nothing appears until commit().
  explicit File(PendingFile pending);
  /// To read.
  explicit File(const std::filesystem::path& path);

  /// After a large write, this lets the disk work while the next is prepared.
  void start_writeback() const;
  /// Closes the file and gives it its name.
  void commit();

 private:
  explicit File(const std::shared_ptr<OpenFile>& file);
};

/// Writes the group "provenance".
void write_provenance(const Group& parent, const Provenance& provenance);

}  // namespace lbm::hdf5
