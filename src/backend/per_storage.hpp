#pragma once

#include "lbm/physics/storage.hpp"

namespace lbm {

/// One Item for each type that populations may be stored in.
template <template <class> class Item>
struct PerStorage {
  Item<Half> halves;
  Item<float> floats;
  Item<double> doubles;

  const Item<Half>& of(Half /*type*/) const { return halves; }
  const Item<float>& of(float /*type*/) const { return floats; }
  const Item<double>& of(double /*type*/) const { return doubles; }
};

}  // namespace lbm
