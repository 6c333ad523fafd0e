#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "backend/backend.hpp"
#include "output/hdf5.hpp"
#include "run/saved_state.hpp"

namespace lbm {

// One checkpoint file, as docs/restart.md describes it. Readers throw if it is damaged or of another version.

constexpr std::int32_t kCheckpointFormatVersion = 1;

void write_checkpoint(PendingFile pending, const SavedState& state, const Provenance& provenance, const Grid& grid,
                      Backend& backend, bool with_means);

SavedState read_saved_state(const std::filesystem::path& file);
/// After a failure the back end's store is undefined.
void read_saved_store(const std::filesystem::path& file, Store store, const Grid& grid, Backend& backend);

// The parts that resume.h5 shares.
void write_header(const hdf5::Group& root, const Identity& identity);
Identity read_header(const hdf5::Group& root);

}  // namespace lbm
