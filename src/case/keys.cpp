#include "case/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "case/limits.hpp"
#include "case/text.hpp"

namespace lbm::reader {
namespace {

using Kind = Node::Kind;

std::vector<std::string> spellings_of(const Key& key) {
  return key.name() == "FACE" ? face_names() : std::vector{std::string(key.name())};
}

bool matches(const Key& key, const std::string& word) {
  const std::vector<std::string> spellings = spellings_of(key);
  return std::find(spellings.begin(), spellings.end(), word) != spellings.end();
}

std::vector<std::string> keys_within(std::string_view parent) {
  std::vector<std::string> words;
  for (const Key& key : keys()) {
    if (key.parent() != parent) continue;
    for (std::string& word : spellings_of(key)) words.push_back(std::move(word));
  }
  return words;
}

std::string likely_fix(std::string_view parent, const std::string& word) {
  if (word.find(':') != std::string::npos) return "put a space after the colon";
  if (decimal(word)) return "a comma separates entries, so write decimals with a point and lists in [ ]";
  if (word.find('.') != std::string::npos) return "dotted keys are for --set; in a file, nest them";
  std::vector<std::string> homes;
  for (const Key& key : keys()) {
    if (matches(key, word)) homes.push_back(key.parent().empty() ? "the top level" : std::string(key.parent()));
  }
  const std::vector<std::string> siblings = keys_within(parent);
  const std::optional<std::string> guess = closest(word, siblings);
  if (guess && homes.empty()) return fmt::format("did you mean \"{}\"?", *guess);
  return fmt::format("{}the keys here are {}", homes.empty() ? "" : "it belongs in " + joined(homes, " or ") + "; ",
                     joined(siblings));
}

void check_map(const Node& map, std::string_view path) {
  if (map.kind != Kind::map) {
    const std::string within = joined(keys_within(path));
    map.fail(fmt::format("expected \"key: value\" entries ({}), with a space after each colon", within));
  }
  for (const Node& child : map.children) {
    const Key& key = key_of(path, child);
    if (child.kind == Kind::null) child.fail("has no value; give one, or remove the key");
    const bool is_map = key.type == Type::face ? child.kind == Kind::map : key.type <= Type::names;
    if (is_map) check_map(child, key.path);
  }
}

}  // namespace

const Key& key_of(std::string_view parent, const Node& child) {
  for (const Key& key : keys()) {
    if (key.parent() != parent) continue;
    if (key.name() != "NAME") {
      if (matches(key, child.key)) return key;
    } else if (trimmed(child.key).empty() || child.key.size() > kMaxNameBytes || !is_printable_utf8(child.key)) {
      throw InputError(fmt::format("{}: the name {} in {} must be 1 to {} bytes of printable UTF-8", child.place,
                                   shown(child.key), parent, kMaxNameBytes));
    } else {
      return key;
    }
  }
  const std::string within = child.path.substr(0, child.path.size() - child.key.size() - (parent.empty() ? 0 : 1));
  throw InputError(
      fmt::format("{}: unknown key {}{}; {}", child.place, shown(child.key), parent.empty() ? "" : " in " + within,
                  keys_within(parent).empty() ? "set " + within + " as a whole" : likely_fix(parent, child.key)));
}

void check_keys(const Node& root) { check_map(root, ""); }

}  // namespace lbm::reader
