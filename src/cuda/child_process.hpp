#pragma once

#include <functional>
#include <string>

namespace lbm::cuda {

/// Runs `work` in a copy of this process and returns its result. Throws SystemError with what it threw, or if it died.
/// The copy has only the calling thread, so `work` must take no lock that another thread may hold.
std::string in_child_process(const std::function<std::string()>& work);

}  // namespace lbm::cuda
