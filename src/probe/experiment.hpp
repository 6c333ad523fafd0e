#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/testbed.hpp"
#include "bench/text.hpp"
#include "bench/timing.hpp"

namespace lbm::probe {

using bench::Testbed;
using bench::Work;

constexpr const char* kPlainCopy = "copy";

struct Variant {
  std::string name;
  std::int64_t bytes = 0;  ///< that the job needs read and written, whatever the hardware moves besides
  Work work;
  /// Sets the input, does the work once and checks all of the output.
  std::function<bool()> verify;
  std::string detail{};  ///< what was chosen by trial
};

struct Result {
  std::string variant;
  std::string detail;
  std::int64_t bytes = 0;
  bool verified = false;
  std::vector<double> samples;  ///< seconds of one run, per round; none unless verified

  bench::Spread seconds() const { return bench::spread_of(samples); }
  double gb_per_s() const { return static_cast<double>(bytes) / seconds().mean / 1e9; }
};

/// Variants of one job at one size, timed against each other and against a plain copy.
struct Comparison {
  bench::Extent size;
  std::vector<Result> results;  ///< the plain copy is first
  std::string finding{};        ///< what the figures say, in words
  std::string picture{};        ///< a PNG file, if there is one

  const Result& operator[](const std::string& variant) const;
  bool verified() const;
  double share_of_copy(const Result& result) const { return result.gb_per_s() / results.front().gb_per_s(); }
  /// "2.5 times as long as", for the mean times.
  std::string times_as_long(const std::string& variant, const std::string& other) const;
};

/// The device, and how to time on it.
struct Lab {
  Testbed bed;
  std::optional<int> repeats{};      ///< default: 5, or up to 25 where they are quick
  double seconds_per_sample = 0.01;  ///< quicker work is repeated within a sample

  /// Verifies the variants, which warms them up, and then times them in turn.
  Comparison compare(const bench::Extent& size, std::vector<Variant> variants) const;
  /// Throws SystemError, naming the size to lower, unless `bytes` fit beside the plain copy.
  void require_memory(std::int64_t bytes, const std::string& size_key) const;
};

}  // namespace lbm::probe
