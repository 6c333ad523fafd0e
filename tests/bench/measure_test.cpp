#include "bench/measure.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "bench/verdict.hpp"
#include "bench/warp.hpp"
#include "lbm/errors.hpp"

namespace lbm::bench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Case box(int resolution, const std::string& layout, std::vector<std::string> overrides = {}) {
  overrides.insert(overrides.begin(), {"domain.resolution=" + std::to_string(resolution), "compute.layout=" + layout});
  return parse_case(
      "flow: {reynolds: 10, length: 1, velocity: 1}\n"
      "domain: {size: [1, 1, 1], periodic: [x, y, z]}\n"
      "run: {until: 3 steps}\n"
      "compute: {fused_steps: 1}\n",
      overrides);
}

TEST(Timing, SpreadMatchesTheTextbook) {
  const std::vector<double> samples{9, 2, 4, 4, 5, 5, 7, 4};
  const Spread spread = spread_of(samples);
  EXPECT_EQ(spread.median, 4.5);
  EXPECT_EQ(spread.min, 2);
  EXPECT_EQ(spread.max, 9);
  EXPECT_EQ(spread.mean, 5);
  EXPECT_DOUBLE_EQ(spread.deviation, std::sqrt(32.0 / 7));
  EXPECT_TRUE(std::isnan(spread_of({}).median));
}

TEST(Timing, RatioPairsRoundsSoThatDriftCancels) {
  const Ratio ratio = ratio_of(std::vector<double>{30, 60, 90}, std::vector<double>{10, 20, 30});
  EXPECT_EQ(ratio.value, 3);
  EXPECT_EQ(ratio.min, 3);
  EXPECT_EQ(ratio.max, 3);
}

TEST(Timing, RunLengthIsChosenByTimeInWholePasses) {
  for (const double step : {1e-8, 1e-5, 1e-3}) {
    const Repeatable work = [=](std::int64_t count) { return 1e-4 + step * static_cast<double>(count); };
    const std::int64_t count = count_for(0.1, work, 16, work(16), 3);
    EXPECT_EQ(count % 3, 0);
    EXPECT_NEAR(work(count), 0.1, 0.005);
  }
  EXPECT_EQ(count_for(0.1, nullptr, 16, 80, 3), 3) << "slow work is not run again, and gets one pass";
}

TEST(Timing, EachRoundStartsWithTheNextContestant) {
  std::vector<std::size_t> order;
  interleave(3, 2, [&](std::size_t i) { order.push_back(i); });
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 1, 2, 0));
}

TEST(Warp, SectorsMatchACountByHand) {
  // 128 aligned bytes are 4 sectors; the 10 directions that move along x touch a fifth.
  EXPECT_DOUBLE_EQ(sectors_per_load(box(256, "soa")), (9 * 4 + 10 * 5) / 19.0);
  EXPECT_DOUBLE_EQ(sectors_per_load(box(256, "aosoa")), (9 * 4 + 10 * 5) / 19.0);
  EXPECT_DOUBLE_EQ(sectors_per_load(box(256, "aos")), 32);
  EXPECT_DOUBLE_EQ(sectors_per_load(box(256, "soa", {"compute.precision=fp64"})), (9 * 8 + 10 * 9) / 19.0);
  EXPECT_DOUBLE_EQ(sectors_per_load(box(32, "soa")), 4) << "a row of one warp wraps onto itself";
}

/// A device that only keeps accounts.
struct Ledger {
  std::int64_t bytes_in_use = 0;
  std::int64_t most_bytes = 0;
  std::vector<std::string> runs;  ///< the layout of each timed run
  std::string wrong_layout;
  std::int64_t diverges_after = INT64_MAX;
  std::int64_t fails_after = INT64_MAX;
};

class FakeBackend final : public Backend {
 public:
  FakeBackend(const Variant& variant, Ledger& ledger) : variant_(variant), ledger_(ledger) {
    ledger.bytes_in_use += variant.placement.bytes;
    ledger.most_bytes = std::max(ledger.most_bytes, ledger.bytes_in_use);
  }
  ~FakeBackend() override { ledger_.bytes_in_use -= variant_.placement.bytes; }

  Execution execution() const override { return {}; }
  void advance(std::int64_t from, std::int64_t steps) override {
    EXPECT_EQ(from, step_);
    step_ += steps;
    if (step_ > ledger_.fails_after) throw SystemError("the launch failed");
    if (steps == variant_.setup.run.steps) ledger_.runs.push_back(variant_.setup.compute.layout);
  }
  Totals totals() override {
    return {.diverged_cell = step_ > ledger_.diverges_after ? std::optional(0) : std::nullopt};
  }
  std::uint64_t checksum() override {
    return step_ + variant_.setup.grid.cell_count() + (variant_.setup.compute.layout == ledger_.wrong_layout ? 1 : 0);
  }

  void fill(const CellState&) override { step_ = 0; }
  void write_states(PlaneRange, std::span<const CellState>) override {}
  std::vector<BodyLoad> loads(std::int64_t) override { return {}; }
  std::vector<CellState> sample(std::span<const std::int64_t>) override { return {}; }
  void accumulate_means(std::int64_t) override {}
  void read_fields(PlaneRange, Statistic, const FieldTarget&) override {}
  std::size_t bytes_per_plane(Store) const override { return 0; }
  void read_store(Store, PlaneRange, std::span<std::byte>) override {}
  void write_store(Store, PlaneRange, std::span<const std::byte>) override {}

 private:
  const Variant& variant_;
  Ledger& ledger_;
  std::int64_t step_ = 0;
};

class Measure : public testing::Test {
 protected:
  void add(int resolution, const std::string& layout, std::int64_t percent_of_memory = 1) {
    Variant variant{.setup = box(resolution, layout), .length_is_given = true};
    variant.placement.bytes = percent_of_memory;
    variant.placement.free_bytes = 100;
    rows_.push_back({variant});
  }
  void run(int repeats) {
    measure(rows_, repeats, [&](const Variant& variant) { return std::make_shared<FakeBackend>(variant, ledger_); });
    compare_checksums(rows_);
  }

  std::vector<Row> rows_;
  Ledger ledger_;
};

TEST_F(Measure, RowsThatFitTogetherTakeTurns) {
  add(8, "soa");
  add(8, "aos");
  run(3);
  EXPECT_THAT(ledger_.runs, ElementsAre("soa", "aos", "aos", "soa", "soa", "aos"));
  EXPECT_EQ(rows_[0].check, Check::agrees);
}

TEST_F(Measure, TwentyCasesThatEachFillMostOfTheDeviceComplete) {
  for (int i = 0; i < 20; ++i) add(8 + i / 2, i % 2 == 0 ? "soa" : "aos", 60);
  run(5);
  EXPECT_EQ(ledger_.most_bytes, 60);
  for (const Row& row : rows_) {
    EXPECT_EQ(row.samples.size(), 5);
    EXPECT_EQ(row.check, Check::agrees);
  }
}

TEST_F(Measure, ADifferentChecksumWithholdsTheFiguresOfThatFlowAlone) {
  add(8, "soa");
  add(8, "aos");
  add(16, "soa");
  ledger_.wrong_layout = "aos";
  run(2);
  EXPECT_FALSE(rows_[0].has_figure());
  EXPECT_FALSE(rows_[1].has_figure());
  EXPECT_TRUE(rows_[2].has_figure());
  EXPECT_EQ(rows_[1].remarks(), "checksums differ");
}

TEST_F(Measure, AFlowThatDivergesAfterItsChecksumHasNoFigure) {
  add(8, "soa");
  rows_[0].variant.setup.run.steps = 100;
  ledger_.diverges_after = 99;
  run(2);
  EXPECT_FALSE(rows_[0].has_figure());
  EXPECT_EQ(rows_[0].remarks(), "diverged by step 100");
}

TEST_F(Measure, AFlowThatOnlyFailsPastTheEndOfItsCaseIsRestartedThere) {
  add(8, "soa");
  rows_[0].variant.setup.run.steps = 100;
  ledger_.diverges_after = 100;
  run(3);
  EXPECT_EQ(rows_[0].samples.size(), 3);
}

TEST_F(Measure, AFailedLaunchIsAnError) {
  add(8, "soa");
  ledger_.fails_after = kCheckSteps;
  EXPECT_THROW(run(2), SystemError);
}

class Verdicts : public testing::Test {
 protected:
  /// On a GPU with 50 MB of cache, where an empty launch takes 2 µs.
  void add(int resolution, const std::vector<double>& soa, const std::vector<double>& aos) {
    for (const char* layout : {"soa", "aos"}) {
      Row& row = rows_.emplace_back(Row{{box(resolution, layout)}});
      row.limits.launch_seconds = 2e-6;
      row.execution.on_gpu = true;
      row.execution.cache_bytes = 50'000'000;
      row.execution.bytes = row.setup().grid.cell_count() * row.bytes_per_update();
      row.samples = row.setup().compute.layout == "soa" ? soa : aos;
    }
  }
  Verdict verdict() const { return verdict_of(curves_of(rows_)); }

  std::vector<Row> rows_;
};

TEST_F(Verdicts, ReportTheLargestGridAndWhereLaunchCostClosesTheGap) {
  add(256, {17900, 18000, 18100}, {6000, 6000, 6000});
  add(16, {1800, 1800, 1800}, {1790, 1790, 1790});
  add(64, {20000, 20000, 20000}, {9000, 9000, 9000});
  EXPECT_THAT(verdict().answer, HasSubstr("At 256³ (D3Q19, one step per pass), SoA runs at 3.00 times"));
  EXPECT_THAT(verdict().answer, HasSubstr("+200%; 2.98 to 3.02"));
  EXPECT_THAT(verdict().answer, HasSubstr("more than twice"));
  EXPECT_THAT(verdict().details[0], HasSubstr("below 64³. At 16³ the ratio is 1.01 (1.01 to 1.01): launch cost"));
}

TEST_F(Verdicts, BlameTheCacheWhenLaunchesAreCheap) {
  add(64, {1000}, {990});
  add(256, {300}, {200});
  EXPECT_THAT(verdict().answer, HasSubstr("not twice"));
  EXPECT_THAT(verdict().details[0], HasSubstr("(1.01 to 1.01): the grid (39.8 MB) fits in the 50 MB cache"));
}

TEST_F(Verdicts, SayWhenTheGapStaysOpenOrTheRepeatsDoNotSettleIt) {
  add(64, {3000, 3000}, {1000, 1000});
  add(256, {190, 210}, {100, 100});
  EXPECT_THAT(verdict().answer, HasSubstr("both sides of 2"));
  EXPECT_THAT(verdict().details[0], HasSubstr("does not close"));
}

TEST_F(Verdicts, ReportAWinForAoSAsItIs) {
  add(256, {100}, {125});
  EXPECT_THAT(verdict().answer, HasSubstr("0.80 times the speed of AoS (-20%"));
  EXPECT_THAT(verdict().details.back(), HasSubstr("256³, aos"));
}

}  // namespace
}  // namespace lbm::bench
