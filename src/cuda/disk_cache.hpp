#pragma once

#include <cstdint>
#include <optional>
#include <string>

// Built kernels and tuning results, in $LBM_CACHE, $XDG_CACHE_HOME/lbm or ~/.cache/lbm. The cache only saves time:
// a damaged entry counts as missing, and a folder that cannot be written is no error.
namespace lbm::cuda {

constexpr std::uintmax_t kCacheBytes = 256 << 20;

std::optional<std::string> find_cached(const std::string& key);
/// Then removes the entries that were used longest ago, until the rest take at most `most_bytes`.
void put_in_cache(const std::string& key, const std::string& value, std::uintmax_t most_bytes = kCacheBytes);

}  // namespace lbm::cuda
