#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lbm {

/// A formula with its calls and powers taken out, wherever they use x alone, or y and z alone.
struct FormulaParts {
  std::vector<std::string> texts;
  /// Has _(_K) for part K. The call keeps muparser from merging constants into the variable, which would round
  /// otherwise.
  std::string rest;
};

/// `formula` is well-formed.
FormulaParts split_by_axes(std::string_view formula);

}  // namespace lbm
