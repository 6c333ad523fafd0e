#include "backend/layout_binding.hpp"

#include "lbm/errors.hpp"

namespace lbm {

LayoutBinding layout_named(const std::string& name) {
  LayoutBinding binding;
  Layouts::for_each([&](auto layout) {
    if (name == layout.kName) binding = bind_layout<decltype(layout)>();
  });
  if (binding.type == nullptr) throw InputError("there is no layout named " + name);
  return binding;
}

}  // namespace lbm
