#pragma once

#include <stdexcept>

namespace lbm {

/// The user can fix this. The message names the cause, the place (file and line, or key) and the likely fix.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Memory, disk or a device failed.
class SystemError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace lbm
