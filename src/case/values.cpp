#include "case/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "case/expression.hpp"
#include "case/keys.hpp"
#include "case/limits.hpp"
#include "case/text.hpp"

namespace lbm::reader {
namespace {

using Kind = Node::Kind;
using UnitList = std::initializer_list<std::pair<std::string_view, double>>;

/// "1.5h" times the size of its unit, if the text is a number with one of these units.
std::optional<double> with_unit(const Node& node, UnitList units) {
  const std::string text = lower_case(as_text(node));
  for (const auto& [suffix, size] : units) {
    if (!text.ends_with(suffix)) continue;
    const auto count = decimal(trimmed(std::string_view(text).substr(0, text.size() - suffix.size())));
    if (count) return *count * size;
  }
  return std::nullopt;
}

std::optional<double> clock_seconds(const Node& node) {
  return with_unit(node, {{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
}

const std::vector<Node>& one_per_axis(const Node& node, int dimensions) {
  const auto count = static_cast<int>(node.children.size());
  if (node.kind != Kind::list) node.fail(dimensions == 2 ? "expected a list [x, y]" : "expected a list [x, y, z]");
  if (count != dimensions) {
    node.fail(fmt::format("has {} {}, but {} are needed{}", count, count == 1 ? "entry" : "entries", dimensions,
                          count > dimensions ? "; write decimals with a point, and quote formulas with commas" : ""));
  }
  return node.children;
}

Node with_text(Node node, std::string_view text) {
  node.text = trimmed(text);
  return node;
}

}  // namespace

const Node& required(const Node& map, std::string_view key, std::string_view example) {
  const Node* child = map.find(key);
  if (child == nullptr) {
    throw InputError(
        fmt::format("{}: {} is missing; add it, as in \"{}: {}\"", map.place, dotted(map.path, key), key, example));
  }
  return *child;
}

void refuse_both(const Node& map, std::string_view first, std::string_view second) {
  const Node* a = map.find(first);
  const Node* b = map.find(second);
  if (a == nullptr || b == nullptr) return;
  const auto [earlier, later] = std::minmax(a, b);
  later->fail(fmt::format("conflicts with {0} ({1}); remove one of them, as --set {0}=null does", earlier->path,
                          earlier->place));
}

void refuse_more_than(const Node& names, std::size_t limit) {
  if (names.children.size() > limit) {
    names.fail(fmt::format("has {} entries, and the limit is {}", names.children.size(), limit));
  }
}

const std::string& as_text(const Node& node) {
  if (node.kind == Kind::list || node.kind == Kind::map) node.fail("expected a single value, not a list or a map");
  if (node.text.empty()) node.fail("a value is empty");
  return node.text;
}

bool as_flag(const Node& node) {
  const std::string word = lower_case(as_text(node));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  node.fail(fmt::format("expected true or false, not {}", shown(node.text)));
}

double as_number(const Node& node) { return as_formula(node, "").constant; }

double as_positive(const Node& node) {
  const double value = as_number(node);
  if (value <= 0) node.fail(fmt::format("must be above zero, not {}", value));
  return as_between(node, 1 / kMaxMagnitude, kMaxMagnitude);
}

double as_between(const Node& node, double lowest, double highest) {
  const double value = as_number(node);
  if (value < lowest || value > highest)
    node.fail(fmt::format("must be from {:g} to {:g}, not {}", lowest, highest, value));
  return value;
}

std::int64_t as_whole(const Node& node, std::int64_t lowest, std::int64_t highest) {
  const double value = as_number(node);
  if (value != std::floor(value) || value < static_cast<double>(lowest) || value > static_cast<double>(highest)) {
    node.fail(fmt::format("must be a whole number from {} to {}, not {}", lowest, highest, value));
  }
  return static_cast<std::int64_t>(value);
}

std::vector<const Node*> as_items(const Node& node) {
  if (node.kind != Kind::list) return {&node};
  std::vector<const Node*> items;
  items.reserve(node.children.size());
  for (const Node& item : node.children) items.push_back(&item);
  return items;
}

int dimensions_of(const Node& node) {
  if (node.kind != Kind::list || node.children.size() < 2 || node.children.size() > 3) {
    node.fail("expected [x, y] for 2D or [x, y, z] for 3D; write decimals with a point");
  }
  return static_cast<int>(node.children.size());
}

Vec3 as_vector(const Node& node, int dimensions) {
  const std::vector<Node>& items = one_per_axis(node, dimensions);
  Vec3 vector{};
  std::transform(items.begin(), items.end(), vector.begin(), as_number);
  return vector;
}

Box as_box(const Node& map, int dimensions) {
  const Box box{as_vector(required(map, "min", dimensions == 2 ? "[0, 0]" : "[0, 0, 0]"), dimensions),
                as_vector(required(map, "max", dimensions == 2 ? "[1, 1]" : "[1, 1, 1]"), dimensions)};
  for (int a = 0; a < dimensions; ++a) {
    if (box.min[a] > box.max[a]) map.fail(fmt::format("min is above max along {}; swap them", kAxisNames[a]));
  }
  return box;
}

int as_choice(const Node& node, std::string_view path) {
  const std::vector<std::string>& choices = key_at(path).choices;
  const std::string word = lower_case(as_text(node));
  const auto found = std::find_if(choices.begin(), choices.end(), [&](const auto& c) { return lower_case(c) == word; });
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  const std::optional<std::string> guess = closest(word, choices);
  node.fail(fmt::format("{} is not one of {}{}", shown(node.text), joined(choices),
                        guess ? fmt::format("; did you mean \"{}\"?", *guess) : ""));
}

std::array<bool, 3> as_axes(const Node& node, int dimensions) {
  std::array<bool, 3> axes{};
  for (const Node* item : as_items(node)) {
    const int axis = as_choice(*item, "domain.periodic");
    if (axis >= dimensions) item->fail("a 2D case has no z axis; remove it");
    if (std::exchange(axes[axis], true)) item->fail(fmt::format("{} is listed twice", kAxisNames[axis]));
  }
  return axes;
}

Expression as_formula(const Node& node, std::string_view variables) {
  const std::string& text = as_text(node);
  const std::optional<double> number = decimal(text);
  Expression expression = number ? Expression{*number, {}}
                                 : node.blame([&] { return parse_expression(text); },
                                              fmt::format("{} is not a number or a formula: ", shown(text)));
  if (std::abs(expression.constant) > kMaxMagnitude)
    node.fail(fmt::format("is beyond the limit of {:g}", kMaxMagnitude));
  const UsedVariables used = variables_of(expression);
  for (int i = 0; i < 4; ++i) {
    const char name = "xyzt"[i];
    if (!(i < 3 ? used.axis[i] : used.time) || variables.find(name) != std::string_view::npos) continue;
    const char* rule = variables.empty()  ? "a constant is needed here"
                       : variables == "t" ? "a factor depends on t alone; put the profile in velocity"
                       : name == 't'      ? "only a face's factor may depend on time"
                                          : "the case is 2D";
    node.fail(fmt::format("{} uses {}, but {}", shown(text), name, rule));
  }
  return expression;
}

VectorExpression as_formulas(const Node& node, int dimensions) {
  const std::vector<Node>& items = one_per_axis(node, dimensions);
  VectorExpression vector;
  for (int a = 0; a < dimensions; ++a) vector[a] = as_formula(items[a], kAxisNames.substr(0, dimensions));
  return vector;
}

std::filesystem::path as_file(const Node& node, const std::filesystem::path& folder) {
  std::filesystem::path file = folder / as_text(node);
  std::error_code error;
  if (node.text.find('\0') != std::string::npos || !std::filesystem::is_regular_file(file, error)) {
    node.fail(fmt::format("there is no file {}; paths are relative to the case file",
                          is_printable_utf8(file.string()) ? file.string() : shown(file.string())));
  }
  return file;
}

std::int64_t as_span(const Node& node, double dt) {
  const std::string text = lower_case(as_text(node));
  for (const std::string_view unit : {"steps", "step"}) {
    if (text.ends_with(unit)) return as_whole(with_text(node, text.substr(0, text.size() - unit.size())), 0, kMaxSteps);
  }
  if (is_clock(node)) {
    node.fail(
        fmt::format("{} is real time; give simulated time without a unit (0.5), or steps (1000 steps)", shown(text)));
  }
  const double steps = as_between(node, 0, kMaxMagnitude) / dt;
  if (steps > static_cast<double>(kMaxSteps)) {
    node.fail(
        fmt::format("is {:.3g} steps of {:.3g}, and the limit is {:g}", steps, dt, static_cast<double>(kMaxSteps)));
  }
  return steps == 0 ? 0 : std::max<std::int64_t>(1, std::llround(steps));
}

std::int64_t as_interval(const Node& node, double dt) {
  const std::int64_t steps = as_span(node, dt);
  if (steps == 0) node.fail("must be above zero");
  return steps;
}

bool is_clock(const Node& node) { return clock_seconds(node).has_value(); }

double as_seconds(const Node& node) {
  constexpr double kLongest = 1e9;
  const std::optional<double> seconds = clock_seconds(node);
  if (!seconds || *seconds <= 0 || *seconds > kLongest) {
    node.fail(fmt::format("expected real time such as 90s, 30m, 4h or 2d, not {}", shown(node.text)));
  }
  return *seconds;
}

std::int64_t as_bytes(const Node& node) {
  const std::optional<double> bytes = with_unit(node, {{"b", 1},
                                                       {"kb", 1e3},
                                                       {"mb", 1e6},
                                                       {"gb", 1e9},
                                                       {"tb", 1e12},
                                                       {"kib", 0x1p10},
                                                       {"mib", 0x1p20},
                                                       {"gib", 0x1p30},
                                                       {"tib", 0x1p40},
                                                       {"k", 0x1p10},
                                                       {"m", 0x1p20},
                                                       {"g", 0x1p30},
                                                       {"t", 0x1p40}});
  if (!bytes || *bytes < 1 || *bytes > 0x1p62) {
    node.fail(fmt::format("expected a size such as 2GB or 512MiB, not {}", shown(node.text)));
  }
  return std::llround(*bytes);
}

}  // namespace lbm::reader
