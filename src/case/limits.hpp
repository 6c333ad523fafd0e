#pragma once

#include <cstddef>
#include <cstdint>

namespace lbm::reader {

// docs/case-format.md states these.

constexpr std::size_t kMaxCaseBytes = 1 << 20;
constexpr std::size_t kMaxNesting = 12;
constexpr std::size_t kMaxValues = 100'000;
constexpr std::size_t kMaxNameBytes = 64;
constexpr double kMaxMagnitude = 1e30;  ///< keeps every derived scale within a double
constexpr std::int64_t kMaxCellsPerAxis = 1 << 30;
constexpr std::int64_t kMaxSteps = 1'000'000'000'000'000'000;
constexpr std::size_t kMaxBodies = 1000;
constexpr std::size_t kMaxProbes = 1000;
constexpr std::size_t kMaxLines = 100;
constexpr std::int64_t kMaxLinePoints = 100'000;
constexpr std::int64_t kMaxPointsOfAllLines = 1'000'000;  ///< with the rows of their reference tables
constexpr std::size_t kMaxReferenceBytes = 8 << 20;
constexpr int kMaxThreads = 4096;

}  // namespace lbm::reader
