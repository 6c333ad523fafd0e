#pragma once

#include <cstdint>
#include <string>
#include <typeinfo>

#include "backend/per_storage.hpp"
#include "backend/run_copier.hpp"

namespace lbm {

/// A layout type turned into a value. The CPU's kernels then need not be compiled once per layout.
struct LayoutBinding {
  const std::type_info* type = nullptr;  ///< names it to the GPU's compiler
  std::string device_source;             ///< its definition, if lbm/physics/layout.hpp does not hold it
  std::int64_t (*index_f)(std::int64_t cell, int direction, std::int64_t cells, int directions) = nullptr;
  int contiguous = 1;
  PerStorage<RunCopier> copiers;
};

template <class Layout>
LayoutBinding bind_layout() {
  return {&typeid(Layout),
          {},
          [](std::int64_t cell, int i, std::int64_t cells, int q) { return Layout::index_f(cell, i, cells, q); },
          Layout::kContiguous,
          {run_copier<Layout, Half>(), run_copier<Layout, float>(), run_copier<Layout, double>()}};
}

/// The member of Layouts with this name. Throws InputError.
LayoutBinding layout_named(const std::string& name);

}  // namespace lbm
