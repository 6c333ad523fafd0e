#include "case/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "case/keys.hpp"
#include "case/text.hpp"

namespace lbm::reader {
namespace {

/// One empty map for each part of a dotted key, all of them known keys.
std::vector<Node> maps_along(const std::string& key, const std::string& place) {
  std::vector<Node> maps;
  std::string_view parent;
  for (const std::string_view part : split(key, '.')) {
    maps.push_back(
        {Node::Kind::map, std::string(part), dotted(maps.empty() ? "" : maps.back().path, part), place, {}, {}});
    parent = key_of(parent, maps.back()).path;
  }
  return maps;
}

/// Puts the last node of `route` below `parent`, adding the maps before it where they are missing.
void assign(Node& parent, std::span<const Node> route) {
  const bool removes = route.back().kind == Node::Kind::null;
  std::vector<Node>& children = parent.children;
  auto child = std::find_if(children.begin(), children.end(), [&](const Node& n) { return n.key == route[0].key; });
  if (child == children.end()) {
    if (removes) return;
    child = children.emplace(child);
  }
  if (removes && route.size() == 1) {
    children.erase(child);
    return;
  }
  if (!removes && (route.size() == 1 || child->kind != Node::Kind::map)) *child = route[0];
  if (route.size() > 1) assign(*child, route.subspan(1));
}

}  // namespace

void apply_override(Node& root, const std::string& assignment) {
  const bool is_plain = assignment.size() < 100 && is_printable_utf8(assignment);
  const std::string place = "--set " + (is_plain ? assignment : shown(assignment));
  const std::size_t equals = assignment.find('=');
  const std::string_view yaml = trimmed(std::string_view(assignment).substr(equals + 1));
  if (equals == std::string::npos || yaml.empty() || yaml.starts_with('#')) {
    throw InputError(fmt::format("{}: expected KEY=VALUE, as in domain.resolution=64; KEY=null removes a key", place));
  }
  const std::string key(trimmed(std::string_view(assignment).substr(0, equals)));
  std::vector<Node> route = maps_along(key, place);
  Node value = parse_value(yaml, place, key);
  value.key = route.back().key;
  route.back() = std::move(value);
  assign(root, route);
}

}  // namespace lbm::reader
