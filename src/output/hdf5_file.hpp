#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>

#include "output/hdf5.hpp"

// The innards of the HDF5 wrapper.
namespace lbm::hdf5 {

/// Hold one around any use of the library.
class LibraryLock {
 public:
  LibraryLock();

 private:
  std::lock_guard<std::recursive_mutex> guard_;
};

/// A property list, dataspace, datatype or attribute, none of which touches the disk when released.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Owns a file's groups and datasets, since a full disk may first show when they are closed.
struct OpenFile {
  explicit OpenFile(PendingFile file);
  explicit OpenFile(std::filesystem::path file);
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  template <class Status>
  Status check(Status status) const {
    if (status < 0) fail(last_error());
    return status;
  }
  Handle own(hid_t handle) const { return Handle(check(handle)); }
  hid_t keep(hid_t object) { return objects.emplace_back(check(object)); }
  [[noreturn]] void fail(const std::string& reason) const;
  static std::string last_error();

  /// Returns why it failed, if it did.
  std::optional<std::string> close();

  /// Properties of a new object that leave out time stamps.
  Handle timeless(hid_t property_class) const;
  Handle space(const Shape& shape) const;
  Handle utf8_link() const;

  std::filesystem::path path;
  std::optional<PendingFile> pending;
  hid_t id = H5I_INVALID_HID;
  std::vector<hid_t> objects;

 private:
  Handle access() const;
};

}  // namespace lbm::hdf5
