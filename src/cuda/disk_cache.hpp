#pragma once

#include <optional>
#include <string>

// Built kernels and tuning results, in $LBM_CACHE, $XDG_CACHE_HOME/lbm or ~/.cache/lbm. The cache only saves time:
// a damaged entry counts as missing, and a folder that cannot be written is no error.
namespace lbm::cuda {

std::optional<std::string> find_cached(const std::string& key);
void put_in_cache(const std::string& key, const std::string& value);

}  // namespace lbm::cuda
