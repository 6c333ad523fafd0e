#include <fmt/core.h>

#include "case/keys.hpp"
#include "case/limits.hpp"
#include "case/overrides.hpp"
#include "case/sections.hpp"
#include "case/text.hpp"
#include "case/values.hpp"
#include "lbm/case.hpp"

namespace lbm {

Case load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  return parse_case(reader::read_text(file, reader::kMaxCaseBytes), overrides, file);
}

Case parse_case(const std::string& yaml, const std::vector<std::string>& overrides, const std::filesystem::path& file) {
  using namespace reader;
  Node root = parse_document(yaml, file.string());
  if (root.kind == Node::Kind::null) {
    throw InputError(fmt::format("{}: is empty; a case needs flow, domain and run", file.string()));
  }
  if (root.kind == Node::Kind::map) {
    for (const std::string& assignment : overrides) apply_override(root, assignment);
  }
  check_keys(root);
  required(root, "flow", "{reynolds: 100, length: 1, velocity: 1}");

  const std::filesystem::path folder = file.parent_path();
  Case setup;
  setup.name = file.stem().string();
  setup.file = file;
  read_geometry(root, folder, setup);
  read_flow(root, setup);
  read_boundaries(root, setup);
  read_initial(root, folder, setup);
  read_numerics(root, setup);
  read_run(root, setup);
  read_output(root, folder, setup);
  read_compute(root, setup);
  check_flow(root, setup);
  setup.resolved = to_yaml(root);
  return setup;
}

}  // namespace lbm
