#include "bench/curves.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "case/text.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm::bench {
namespace {

std::string curve_name(const Variant& variant) {
  const std::optional<int> depth = variant.setup.compute.fused_steps;
  std::vector<std::string> parts = other_settings(variant);
  parts.insert(parts.begin(),
               {name_of(variant.setup.numerics.lattice), !depth        ? "fused"
                                                         : *depth == 1 ? "one step per pass"
                                                                       : fmt::format("{} steps per pass", *depth)});
  return reader::joined(parts);
}

template <class Item, class Matches>
Item& find_or_add(std::vector<Item>& items, Matches matches) {
  const auto found = std::find_if(items.begin(), items.end(), matches);
  return found != items.end() ? *found : items.emplace_back();
}

}  // namespace

const Row* Point::find(const std::string& layout) const {
  for (const Row* row : rows) {
    if (row->setup().compute.layout == layout) return row;
  }
  return nullptr;
}

std::optional<Ratio> Point::soa_over_aos() const {
  const Row* const soa = find(SoA::kName);
  const Row* const aos = find(AoS::kName);
  if (soa == nullptr || aos == nullptr) return {};
  return ratio_of(soa->samples, aos->samples);
}

std::vector<Curve> curves_of(std::span<const Row> rows) {
  std::vector<Curve> curves;
  for (const Row& row : rows) {
    if (!row.has_figure()) continue;
    const std::string name = curve_name(row.variant);
    Curve& curve = find_or_add(curves, [&](const Curve& other) { return other.name == name; });
    curve.name = name;
    const auto same_flow = [&](const Point& point) { return point.any().setup().identity == row.setup().identity; };
    find_or_add(curve.points, same_flow).rows.push_back(&row);
  }
  for (Curve& curve : curves) {
    std::sort(curve.points.begin(), curve.points.end(),
              [](const Point& a, const Point& b) { return a.any().cells() < b.any().cells(); });
  }
  return curves;
}

std::vector<std::string> other_settings(const Variant& variant) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : variant.swept) {
    if (key == "compute.layout" || key == "compute.fused_steps" || key == "numerics.lattice" ||
        key == "domain.resolution" || key == "domain.size") {
      continue;
    }
    settings.push_back(fmt::format(
        "{}={}", key.starts_with("compute.") || key.starts_with("numerics.") ? key.substr(key.find('.') + 1) : key,
        value));
  }
  return settings;
}

std::string full_name(const Variant& variant) {
  return reader::joined(
      {curve_name(variant), readable_extent(extent_of(variant.setup.grid)), variant.setup.compute.layout});
}

}  // namespace lbm::bench
