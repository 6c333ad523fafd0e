// Holds the reader, the JSON Schema and the manual to one table of keys.
// After changing the table, run this test with LBM_UPDATE_DOCS=1 to rewrite the other two.

#include <fmt/core.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "case/keys.hpp"
#include "case/reading.hpp"
#include "case/text.hpp"
#include "support/scratch_folder.hpp"

namespace lbm::test {
namespace {

using Json = nlohmann::ordered_json;
using reader::Key;
using reader::Type;

/// Editors complete the listed words, and the pattern accepts them in any letter case.
Json schema_of_choice(const Key& key) {
  std::string pattern;
  for (const char letter : reader::lower_case(reader::joined(key.choices, "|"))) {
    pattern +=
        letter >= 'a' && letter <= 'z' ? fmt::format("[{}{:c}]", letter, letter - 'a' + 'A') : std::string(1, letter);
  }
  return {{"anyOf", {{{"enum", key.choices}}, {{"type", "string"}, {"pattern", "^(" + pattern + ")$"}}}}};
}

Json schema_of(const Key& key);

Json schema_of_map(std::string_view path) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const Key& key : reader::keys()) {
    if (key.parent() != path) continue;
    if (key.name() == "NAME") {
      schema["additionalProperties"] = schema_of(key);
    } else if (key.name() == "FACE") {
      for (const std::string& face : reader::face_names())
        schema["properties"][face] = {{"$ref", "#/definitions/face"}};
    } else {
      schema["properties"][std::string(key.name())] = schema_of(key);
    }
  }
  return schema;
}

Json schema_of_value(const Key& key) {
  Json number{{"type", {"number", "string"}}};
  const auto one_or_more = [](const Json& item) {
    return Json{{"anyOf", {{{"type", "array"}, {"items", item}}, item}}};
  };
  switch (key.type) {
    case Type::section:
    case Type::names:
      return schema_of_map(key.path);
    case Type::face:
      return {{"anyOf", {schema_of_choice(key), schema_of_map(key.path)}}};
    case Type::vector:
    case Type::formulas:
      return {{"type", "array"}, {"items", number}, {"minItems", 2}, {"maxItems", 3}};
    case Type::wholes:
      return one_or_more(number);
    case Type::choice:
      return schema_of_choice(key);
    case Type::choices:
      return one_or_more(schema_of_choice(key));
    case Type::flag:
      return {{"type", "boolean"}};
    case Type::path:
    case Type::clock:
      return {{"type", "string"}};
    default:
      return number;
  }
}

Json schema_of(const Key& key) {
  Json schema{{"description",
               key.fallback.empty() ? std::string(key.help) : fmt::format("{}. Default: {}", key.help, key.fallback)}};
  schema.update(schema_of_value(key));
  return schema;
}

std::string manual_table() {
  constexpr const char* kTypeNames[] = {
      "map",      "map",           "", "number",   "whole number", "vector", "whole numbers", "formula",
      "formulas", "true or false", "", "list of ", "path",         "span",   "clock",         "text"};
  std::string table = "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
  for (const Key& key : reader::keys()) {
    if (key.type == Type::names || (key.type == Type::section && key.parent().empty())) continue;
    const std::string choices = key.choices.empty() ? "" : "`" + reader::joined(key.choices, "`, `") + "`";
    table += fmt::format("| `{}` | {}{} | {} | {} |\n", key.path, kTypeNames[static_cast<int>(key.type)], choices,
                         key.fallback.empty() ? "" : fmt::format("`{}`", key.fallback), key.help);
  }
  return table;
}

void expect_file_holds(const std::filesystem::path& file, const std::string& text) {
  if (std::getenv("LBM_UPDATE_DOCS") != nullptr) std::ofstream(file) << text;
  EXPECT_EQ(contents_of(file), text) << "run this test with LBM_UPDATE_DOCS=1";
}

TEST(KeyTable, GivesTheSchema) {
  Json schema{
      {"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "lbm case"}, {"required", {"flow", "run"}}};
  schema.update(schema_of_map(""));
  schema["definitions"]["face"] = schema_of(reader::key_at("boundaries.FACE"));
  expect_file_holds("cases/case.schema.json", schema.dump(1) + '\n');
}

TEST(KeyTable, GivesTheManualsTable) {
  std::string manual = contents_of("docs/case-format.md");
  const std::size_t begin = manual.find("| Key |");
  ASSERT_NE(begin, std::string::npos);
  manual.replace(begin, manual.find("\n\n", begin) + 1 - begin, manual_table());
  expect_file_holds("docs/case-format.md", manual);
}

/// A case in which the map that holds `key` is present, and the key's dotted name there.
std::pair<Overrides, std::string> setting_for(const Key& key) {
  std::string path(key.path);
  Overrides overrides{
      "domain.size=[1, 1, 1]", "boundaries={xmin: {velocity: [1, 0, 0]}, xmax: {pressure: 0}}",
      "output={fields: {region: {min: [0, 0, 0], max: [1, 1, 1]}}, lines: {NAME: {from: [0, 0, 0], to: [1, 1, 1]}}}",
      "bodies.NAME.sphere={center: [0, 0, 0], radius: 0.1}"};
  const auto within = [&](const char* part) { return path.find(part) != std::string::npos; };
  if (within("FACE"))
    path.replace(path.find("FACE"), 4,
                 key.name() == "FACE"                     ? "ymin"
                 : within("sponge") || within("pressure") ? "xmax"
                                                          : "xmin");
  if (within(".circle")) overrides = {"bodies.NAME.circle={center: [0, 0], radius: 0.1}"};
  if (within(".box")) overrides.back() = "bodies.NAME={box: {min: [0, 0, 0], max: [1, 1, 1]}}";
  if (within(".implicit")) overrides.back() = "bodies.NAME={implicit: x}";
  if (within(".mesh")) overrides.back() = "bodies.NAME={mesh: {file: cases/geometry/sphere.stl}}";
  if (within(".voxels"))
    overrides = {"domain=null", "boundaries=null", "bodies.NAME.voxels={file: cases/geometry/porous.tif, spacing: 1}"};
  if (within("viscosity")) overrides.emplace_back("flow.reynolds=null");
  return {overrides, path};
}

TEST(KeyTable, EveryKeyIsRead) {
  for (const Key& key : reader::keys()) {
    auto setting = setting_for(key);
    setting.first.push_back(setting.second + "=[[]]");
    expect_refused(kCavity, setting.first, {"=[[]]: " + setting.second + ": "});
  }
}

TEST(KeyTable, StatesTheDefaultsThatTheReaderUses) {
  const auto state_of = [](const Case& c) {
    return std::tuple(c.identity, c.output.fields.what, c.compute.layout, c.compute.device, c.compute.fused_steps);
  };
  for (const Key& key : reader::keys()) {
    if (key.fallback.empty()) continue;
    auto setting = setting_for(key);
    const Case implied = cavity(setting.first);
    setting.first.push_back(fmt::format("{}={}", setting.second, key.fallback));
    EXPECT_TRUE(state_of(cavity(setting.first)) == state_of(implied)) << key.path;
  }
}

}  // namespace
}  // namespace lbm::test
