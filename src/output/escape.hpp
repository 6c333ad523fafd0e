#pragma once

#include <string>
#include <string_view>

namespace lbm {

// Each keeps a user's text from being read as anything but text.

/// For HTML and XML, in content and in attributes.
std::string escape_markup(std::string_view text);
/// One CSV field that no spreadsheet runs as a formula. Different texts stay different.
std::string escape_csv(std::string_view text);
/// One component of a path or of an HDF5 name, with %XX for unsafe bytes. Different texts stay different.
std::string escape_name(std::string_view text);

}  // namespace lbm
