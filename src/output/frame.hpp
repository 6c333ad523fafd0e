#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "lbm/case.hpp"
#include "lbm/results.hpp"
#include "output/hdf5.hpp"

namespace lbm {

constexpr std::int32_t kFrameFormatVersion = 1;

struct FrameField {
  std::string name;
  int components = 1;  ///< 1 or 3; a vector has 3 in 2D too
  std::string units;   ///< such as "length/time"
};

/// All of a frame but its values. Every frame also has the byte field "flags": 1 in solid cells, else 0.
struct FrameHeader {
  std::int64_t step = 0;
  double time = 0;
  CellIndex cells{1, 1, 1};  ///< may be 1 along any axis
  Vec3 first_centre{};       ///< of cell (0, 0, 0); z is 0 in 2D
  double spacing = 1;
  std::vector<FrameField> fields;
};

/// The header for `region` of a case at `step`.
FrameHeader frame_header(const Case& setup, const CellRegion& region, std::int64_t step,
                         std::vector<FrameField> fields);

/// Writes one frame slab by slab. Each call appends whole planes of the region (rows, if it is one cell thick in z) to
/// one field, with x fastest; fields may be interleaved in any order.
class FrameWriter {
 public:
  FrameWriter(PendingFile file, FrameHeader header, const Provenance& provenance);

  const FrameHeader& header() const { return header_; }
  void append(const std::string& field, std::span<const float> values);
  void append_flags(std::span<const std::uint8_t> flags);
  /// Every field and the flags must be complete.
  void commit();

 private:
  struct Target {
    hdf5::Dataset dataset;
    std::int64_t slice_values = 0;
    std::int64_t values_left = 0;
    std::int64_t next_slice = 0;
  };
  /// Returns the first slice for the next `values`.
  static std::int64_t claim(Target& target, std::size_t values);
  void write_flag_chunk();

  FrameHeader header_;
  hdf5::File file_;
  std::map<std::string, Target> targets_;
  std::vector<std::uint8_t> flag_chunk_;
  std::size_t flag_chunk_size_ = 0;
};

/// Reads a frame slab by slab. Throws InputError if the file is not a frame of a known version.
class FrameReader {
 public:
  explicit FrameReader(const std::filesystem::path& file);

  const FrameHeader& header() const { return header_; }
  bool has(const std::string& field) const;
  /// `planes` count along z, or along y if the frame is one cell thick in z.
  std::vector<float> read(const std::string& field, PlaneRange planes) const;
  std::vector<std::uint8_t> read_flags(PlaneRange planes) const;

 private:
  template <class T>
  std::vector<T> read_planes(const std::string& field, int components, PlaneRange planes) const;

  void read_header();

  std::filesystem::path path_;
  hdf5::File file_;
  FrameHeader header_;
};

}  // namespace lbm
