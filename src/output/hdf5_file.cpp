#include "output/hdf5_file.hpp"

#include <fmt/core.h>

#include "lbm/errors.hpp"

#ifdef __SANITIZE_ADDRESS__
// HDF5 leaks a file that it fails to close, as on a full disk.
extern "C" [[gnu::weak]] const char* __lsan_default_suppressions() { return "leak:libhdf5"; }
#endif

namespace lbm::hdf5 {
namespace {

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

}  // namespace

LibraryLock::LibraryLock() : guard_(library_mutex()) {
  // The library's own clean-up at exit crashes after a file has failed to close.
  [[maybe_unused]] static const herr_t kOnce = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread
}

OpenFile::OpenFile(PendingFile file) : path(file.target()), pending(std::move(file)) {
  const LibraryLock lock;
  id = check(H5Fcreate(pending->temporary().c_str(), H5F_ACC_TRUNC, timeless(H5P_FILE_CREATE), access()));
}

OpenFile::OpenFile(std::filesystem::path file) : path(std::move(file)) {
  const LibraryLock lock;
  id = check(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access()));
}

OpenFile::~OpenFile() { close(); }

std::optional<std::string> OpenFile::close() {
  const LibraryLock lock;
  std::optional<std::string> error;
  for (const hid_t object : std::exchange(objects, {})) {
    if (H5Oclose(object) < 0 && !error) error = last_error();
  }
  if (id >= 0 && H5Fclose(std::exchange(id, H5I_INVALID_HID)) < 0 && !error) error = last_error();
  return error;
}

void OpenFile::fail(const std::string& reason) const {
  throw SystemError(fmt::format("cannot {} {}: {}", pending ? "write" : "read", path.string(), reason));
}

std::string OpenFile::last_error() {
  std::string text;
  const H5E_walk2_t keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &text);
  // A failed system call is described at length, with the system's own words after this.
  constexpr std::string_view kMark = "error message = '";
  const std::size_t mark = text.find(kMark);
  if (mark == std::string::npos) return text;
  const std::size_t begin = mark + kMark.size();
  return text.substr(begin, text.find('\'', begin) - begin);
}

// A file is never open for writing under its final name, and many cluster file systems have no locks.
Handle OpenFile::access() const {
  Handle properties = own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(properties, false, true));
  return properties;
}

Handle OpenFile::timeless(hid_t property_class) const {
  Handle properties = own(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Handle OpenFile::space(const Shape& shape) const {
  if (shape.empty()) return own(H5Screate(H5S_SCALAR));
  const std::vector<hsize_t> sizes(shape.begin(), shape.end());
  return own(H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr));
}

Handle OpenFile::utf8_link() const {
  Handle properties = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(properties, H5T_CSET_UTF8));
  return properties;
}

File::File(const std::shared_ptr<OpenFile>& file) : Group(file, file->id) {}
File::File(PendingFile pending) : File(std::make_shared<OpenFile>(std::move(pending))) {}
File::File(const std::filesystem::path& path) : File(std::make_shared<OpenFile>(path)) {}

void File::start_writeback() const { file_->pending.value().start_writeback(); }

void File::commit() {
  if (const auto error = file_->close()) file_->fail(*error);
  file_->pending.value().commit();
}

}  // namespace lbm::hdf5
