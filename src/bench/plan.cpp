#include "bench/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <tuple>

#include "case/text.hpp"
#include "lbm/errors.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm::bench {
namespace {

constexpr std::size_t kMostVariants = 1000;

// Shear waves on a drift: a wrong index changes the checksum, and no run is long enough to decay to subnormal numbers.
constexpr const char* kBox3d = R"yaml(
flow: {reynolds: 100, length: 1, velocity: 1}
domain: {size: [1, 1, 1], resolution: 256, periodic: [x, y, z]}
initial: {velocity: ["0.3 + sin(2*pi*y)/2", "0.2 + sin(2*pi*z)/2", "0.1 + sin(2*pi*x)/2"]}
numerics: {lattice: D3Q19, collision: bgk}
run: {until: 1000000 steps}
)yaml";
constexpr const char* kBox2d = R"yaml(
flow: {reynolds: 100, length: 1, velocity: 1}
domain: {size: [1, 1], resolution: 4096, periodic: [x, y]}
initial: {velocity: ["0.3 + sin(2*pi*y)/2", "0.2 + sin(2*pi*x)/2"]}
numerics: {lattice: D2Q9, collision: bgk}
run: {until: 1000000 steps}
)yaml";

struct Ladder {
  const char* box;
  const char* fused_steps;
  std::vector<int> resolutions;
};

std::vector<Ladder> study_ladders() {
  return {{kBox2d, "1", {64, 128, 256, 512, 1024, 2048, 4096}},
          {kBox3d, "1", {32, 64, 128, 256}},
          {kBox2d, "auto", {64, 256, 1024, 4096}},
          {kBox3d, "auto", {32, 64, 128, 256}}};
}

using Overrides = std::vector<std::string>;

/// The value that `overrides` leave `key` with, in lower case; or empty.
std::string value_of(const Overrides& overrides, std::string_view key) {
  std::string value;
  for (const std::string_view assignment : overrides) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos || reader::trimmed(assignment.substr(0, equals)) != key) continue;
    value = reader::lower_case(reader::trimmed(assignment.substr(equals + 1)));
  }
  return value;
}

/// The built-in box that suits the lattice in `overrides`, if they name one.
const char* box_for(const Overrides& overrides, const char* otherwise) {
  const std::string lattice = value_of(overrides, "numerics.lattice");
  if (lattice.empty()) return otherwise;
  return lattice == reader::lower_case(name_of(LatticeKind::d2q9)) ? kBox2d : kBox3d;
}

/// The user's --set goes after `defaults`, and `swept` after both.
Variant read_variant(const BenchOptions& options, const char* box, Overrides defaults, std::vector<Setting> swept) {
  Overrides all = std::move(defaults);
  all.emplace_back("run.converged=null");  // a timed run never stops on it, and it would rule out FP16
  all.insert(all.end(), options.overrides.begin(), options.overrides.end());
  for (const Setting& setting : swept) all.push_back(setting.key + "=" + setting.value);
  return {
      .setup = options.case_file ? load_case(*options.case_file, all) : parse_case(box_for(all, box), all, "box.yaml"),
      .swept = std::move(swept),
      .length_is_given = !value_of(all, "run.until").empty()};
}

void place_all(Contest& contest) {
  for (Variant& variant : contest) {
    variant.placement = place(variant.setup);
    if (variant.placement.ranks > 1) throw InputError("lbm bench times one device: run it without mpirun");
  }
}

bool holds_same(const Contest& contest, const Variant& variant) {
  const auto essence = [](const Case& setup) {
    return std::tie(setup.identity, setup.compute.layout, setup.compute.fused_steps);
  };
  return std::any_of(contest.begin(), contest.end(),
                     [&](const Variant& other) { return essence(other.setup) == essence(variant.setup); });
}

/// A --set can pin what the study varies. Variants that it makes equal are timed once.
Contest each_layout(const BenchOptions& options, const char* box, const Overrides& defaults, const Plan& so_far) {
  std::vector<std::string> layouts;
  Layouts::for_each([&](auto layout) { layouts.emplace_back(layout.kName); });
  Contest contest;
  for (const std::string& layout : layouts) {
    Overrides with_layout = defaults;
    with_layout.push_back("compute.layout=" + layout);
    Variant variant = read_variant(options, box, with_layout, {});
    const auto holds_it = [&](const Contest& other) { return holds_same(other, variant); };
    if (!holds_it(contest) && std::none_of(so_far.contests.begin(), so_far.contests.end(), holds_it)) {
      contest.push_back(std::move(variant));
    }
  }
  return contest;
}

Plan layout_study(const BenchOptions& options) {
  Plan plan;
  for (const Ladder& ladder : study_ladders()) {
    if (box_for(options.overrides, ladder.box) != ladder.box) continue;
    for (const int resolution : ladder.resolutions) {
      Contest contest = each_layout(
          options, ladder.box,
          {fmt::format("domain.resolution={}", resolution), fmt::format("compute.fused_steps={}", ladder.fused_steps)},
          plan);
      if (contest.empty()) continue;
      try {
        place_all(contest);
      } catch (const SystemError& error) {
        // The study leaves out its own sizes, but not one that the user asked for.
        if (plan.contests.empty() || !value_of(options.overrides, "domain.resolution").empty()) throw;
        plan.notes.push_back(fmt::format("{} with fused_steps {} stops short of resolution {}: {}",
                                         name_of(contest[0].setup.numerics.lattice), ladder.fused_steps, resolution,
                                         error.what()));
        break;
      }
      plan.contests.push_back(std::move(contest));
    }
  }
  return plan;
}

/// The last sweep changes fastest.
std::vector<std::vector<Setting>> cross_product(const std::vector<std::string>& sweeps) {
  std::vector<std::vector<Setting>> product(1);
  for (const std::string& sweep : sweeps) {
    const std::vector<Setting> choices = parse_sweep(sweep);
    for (const Setting& earlier : product[0]) {
      if (earlier.key != choices[0].key) continue;
      throw InputError(
          fmt::format("--sweep {}: {} is swept twice; list its values in one --sweep", sweep, earlier.key));
    }
    if (product.size() * choices.size() > kMostVariants) {
      throw InputError(fmt::format("the sweeps give over {} cases: split them over several commands", kMostVariants));
    }
    std::vector<std::vector<Setting>> longer;
    for (const std::vector<Setting>& start : product) {
      for (const Setting& choice : choices) longer.emplace_back(start).push_back(choice);
    }
    product = std::move(longer);
  }
  return product;
}

}  // namespace

std::vector<Setting> parse_sweep(const std::string& sweep) {
  const auto refuse = [&] {
    return InputError(
        fmt::format("--sweep {}: expected KEY=A,B,... with no empty value and with brackets and quotes "
                    "closed, as in compute.layout=soa,aos",
                    reader::shown(sweep)));
  };
  const std::size_t equals = sweep.find('=');
  if (equals == std::string::npos) throw refuse();
  const std::string key(reader::trimmed(std::string_view(sweep).substr(0, equals)));

  std::vector<Setting> settings;
  std::string value;
  int depth = 0;
  char quote = 0;
  for (const char c : sweep.substr(equals + 1) + ",") {
    if (c == ',' && depth == 0 && quote == 0) {
      settings.push_back({key, std::string(reader::trimmed(value))});
      if (settings.back().value.empty()) throw refuse();
      value.clear();
      continue;
    }
    value += c;
    if (quote != 0) {
      if (c == quote) quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else {
      depth += (c == '[' || c == '{' || c == '(') - (c == ']' || c == '}' || c == ')');
    }
  }
  if (!value.empty()) throw refuse();
  return settings;
}

Plan make_plan(const BenchOptions& options) {
  if (!options.case_file && options.sweeps.empty()) return layout_study(options);
  Contest contest;
  if (options.sweeps.empty()) {
    contest = each_layout(options, kBox3d, {}, {});
  } else {
    for (std::vector<Setting>& swept : cross_product(options.sweeps)) {
      contest.push_back(read_variant(options, kBox3d, {}, std::move(swept)));
    }
  }
  place_all(contest);
  Plan plan;
  plan.contests.push_back(std::move(contest));
  return plan;
}

}  // namespace lbm::bench
