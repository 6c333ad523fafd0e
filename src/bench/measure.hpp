#pragma once

#include <functional>
#include <memory>
#include <span>

#include "bench/row.hpp"

namespace lbm::bench {

/// Gives a back end at the variant's initial state.
using Opener = std::function<std::shared_ptr<Backend>(const Variant&)>;

std::shared_ptr<Backend> open_at_start(const Variant& variant);

/// Takes each row's checksum and `repeats` timed runs. Rows that fit in memory together take turns run by run. If not
/// all do, the groups are opened in order for half of the runs, and in reverse for the rest, which cancels a drift.
void measure(std::span<Row> contest, int repeats, const Opener& open = open_at_start);

}  // namespace lbm::bench
