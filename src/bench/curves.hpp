#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/row.hpp"

namespace lbm::bench {

/// Rows with figures that differ only in layout.
struct Point {
  std::vector<const Row*> rows;

  const Row& any() const { return *rows.front(); }
  /// Null if that layout has no figure here.
  const Row* find(const std::string& layout) const;
  std::optional<Ratio> soa_over_aos() const;
};

/// Points that differ only in size, smallest first.
struct Curve {
  std::string name;  ///< "D3Q19, one step per pass"
  std::vector<Point> points;
};

std::vector<Curve> curves_of(std::span<const Row> rows);

/// The swept settings that tell a variant from others of its lattice, size, layout and depth: "precision=fp16".
std::vector<std::string> other_settings(const Variant& variant);
/// "D3Q19, fused, 256³, soa"
std::string full_name(const Variant& variant);

}  // namespace lbm::bench
