#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "case/document.hpp"
#include "lbm/case.hpp"

namespace lbm::reader {

// Each function reads one node as one type, or throws InputError with the node's place and the likely fix.

/// The child `key` of a map. `example` shows a value for it.
const Node& required(const Node& map, std::string_view key, std::string_view example);
/// Refuses a map that holds both keys.
void refuse_both(const Node& map, std::string_view first, std::string_view second);
void refuse_more_than(const Node& names, std::size_t limit);

const std::string& as_text(const Node& node);
bool as_flag(const Node& node);
double as_number(const Node& node);
double as_positive(const Node& node);
double as_between(const Node& node, double lowest, double highest);
std::int64_t as_whole(const Node& node, std::int64_t lowest, std::int64_t highest);

/// The items of a list. A single value counts as a list of one.
std::vector<const Node*> as_items(const Node& node);
/// 2 or 3: the length of a list that has one entry per axis.
int dimensions_of(const Node& node);
Vec3 as_vector(const Node& node, int dimensions);
/// The map's `min` and `max`.
Box as_box(const Node& map, int dimensions);

/// The position of the node's word among the choices of the table's key `path`, in any letter case.
int as_choice(const Node& node, std::string_view path);
std::array<bool, 3> as_axes(const Node& node, int dimensions);

/// `variables` lists those allowed, such as "xy" or "t".
Expression as_formula(const Node& node, std::string_view variables);
VectorExpression as_formulas(const Node& node, int dimensions);

/// An existing file, relative to `folder`.
std::filesystem::path as_file(const Node& node, const std::filesystem::path& folder);

/// Simulated time or "N steps", as the nearest number of steps; at least one unless it is zero.
std::int64_t as_span(const Node& node, double dt);
/// A span above zero.
std::int64_t as_interval(const Node& node, double dt);
bool is_clock(const Node& node);
double as_seconds(const Node& node);
std::int64_t as_bytes(const Node& node);

}  // namespace lbm::reader
