#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "case/document.hpp"

namespace lbm::reader {

enum class Type {
  section,  ///< a map of fixed keys
  names,    ///< a map whose keys the user chooses
  face,     ///< a choice, or a map of fixed keys
  number,
  whole,
  vector,
  wholes,
  formula,
  formulas,
  flag,
  choice,
  choices,
  path,
  span,
  clock,
  text,
};

struct Key {
  std::string_view path;  ///< NAME stands for a name of the user's, and FACE for xmin ... zmax
  Type type;
  std::string_view fallback;  ///< the default as YAML; empty if the help describes it, or there is none
  std::string_view help;
  std::vector<std::string> choices{};  ///< in the order of the matching enum

  std::string_view parent() const { return path.substr(0, path.size() == name().size() ? 0 : path.rfind('.')); }
  std::string_view name() const { return path.substr(path.rfind('.') + 1); }
};

/// Every key of a case. The reader, cases/case.schema.json and docs/case-format.md all follow this table.
const std::vector<Key>& keys();
const Key& key_at(std::string_view path);

const std::vector<std::string>& face_names();

/// The entry for `child` within the map at `parent` (a Key::path). Throws, with the likely fix, if there is none.
const Key& key_of(std::string_view parent, const Node& child);

/// Refuses unknown keys, empty values, and values where a map belongs, in the whole document.
void check_keys(const Node& root);

}  // namespace lbm::reader
