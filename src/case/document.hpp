#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lbm/errors.hpp"

namespace lbm::reader {

/// One value of a YAML document, and where it was written.
struct Node {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;    ///< within its map
  std::string path;   ///< the dotted key; the items of a list share the list's
  std::string place;  ///< "file:line", or the --set that gave it
  std::string text;   ///< of a scalar
  std::vector<Node> children;

  const Node* find(std::string_view child) const;
  /// An empty map if the child is absent.
  const Node& section(std::string_view child) const;

  /// Throws InputError, naming the place and the key.
  [[noreturn]] void fail(const std::string& problem) const;

  /// Returns read(), and puts this node's place before any InputError.
  template <class Read>
  auto blame(Read&& read, const std::string& context = {}) const {
    try {
      return read();
    } catch (const InputError& error) {
      fail(context + error.what());
    }
  }
};

/// One document without aliases, tags or repeated keys. `file` names it in messages.
Node parse_document(std::string_view yaml, const std::string& file);

/// The VALUE of a --set for the key `path`. Every node gets `place`.
Node parse_value(std::string_view yaml, const std::string& place, const std::string& path);

std::string to_yaml(const Node& root);

inline std::string dotted(const std::string& path, std::string_view key) {
  return path + (path.empty() ? "" : ".") + std::string(key);
}

}  // namespace lbm::reader
