#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "case/identity.hpp"
#include "case/keys.hpp"
#include "case/sections.hpp"
#include "case/text.hpp"
#include "case/values.hpp"

namespace lbm::reader {
namespace {

void read_open_face(const Node& node, int axis, Face& face, Case& setup) {
  constexpr double kFewestSpongeCells = 5;  // a thinner one reflects like the face itself
  refuse_both(node, "pressure", "factor");
  face.kind = Face::Kind::pressure;
  face.pressure = as_number(node.section("pressure"));
  if (const Node* sponge = node.find("sponge")) {
    face.sponge = as_between(*sponge, 0, extent(setup, axis));
    const double cells = face.sponge / setup.units.dx;
    if (cells > 0 && cells < kFewestSpongeCells) {
      setup.warnings.push_back(
          fmt::format("{} is only {:.2g} cells thick; it needs 20 or so to absorb waves", sponge->path, cells));
    }
  }
  setup.identity[node.path + ".pressure"] = canonical(face.pressure);
  setup.identity[node.path + ".sponge"] = canonical(face.sponge);
}

/// Only differences of pressure drive a flow. The datum is the pressure nearest to zero within the faces' range.
void set_pressure_datum(Case& setup) {
  double lowest = std::numeric_limits<double>::infinity();
  double highest = -lowest;
  for (const Face& face : setup.faces) {
    if (face.kind != Face::Kind::pressure) continue;
    lowest = std::min(lowest, face.pressure);
    highest = std::max(highest, face.pressure);
  }
  if (lowest > highest) return;
  setup.units.pressure_datum = std::clamp(0.0, lowest, highest);
  for (Face& face : setup.faces) {
    if (face.kind == Face::Kind::pressure) face.pressure -= setup.units.pressure_datum;
  }
}

void read_moving_face(const Node& node, Face& face, Case& setup) {
  refuse_both(node, "velocity", "sponge");
  face.kind = Face::Kind::velocity;
  face.velocity = as_formulas(node.section("velocity"), setup.grid.dimensions);
  if (const Node* factor = node.find("factor")) face.factor = as_formula(*factor, "t");
  setup.identity[node.path + ".velocity"] = canonical(face.velocity);
  setup.identity[node.path + ".factor"] = canonical(face.factor);
}

void read_face(const Node& node, int axis, Face& face, Case& setup) {
  if (axis >= setup.grid.dimensions)
    node.fail("a 2D case has no z faces; remove this, or give domain.size three entries");
  if (setup.grid.periodic[axis]) {
    node.fail(fmt::format("{0} is periodic, so it has no boundary; remove this, or take {0} out of domain.periodic",
                          kAxisNames[axis]));
  }
  refuse_both(node, "velocity", "pressure");
  const std::string word = lower_case(node.text);
  if (word == "periodic")
    node.fail(fmt::format("remove this, and write \"periodic: [{}]\" in domain", kAxisNames[axis]));
  if (node.find("velocity") != nullptr) {
    read_moving_face(node, face, setup);
  } else if (node.find("pressure") != nullptr) {
    read_open_face(node, axis, face, setup);
  } else if (closest(word, key_at("boundaries.FACE").choices)) {
    face.kind = as_choice(node, "boundaries.FACE") == 0 ? Face::Kind::wall : Face::Kind::slip;
  } else {
    node.fail("expected wall, slip, {velocity: [...]} for a lid or an inlet, or {pressure: 0} for an outlet");
  }
}

}  // namespace

void read_flow(const Node& root, Case& setup) {
  const Node& node = root.section("flow");
  Flow& flow = setup.flow;
  refuse_both(node, "reynolds", "viscosity");
  if (const Node* velocity = node.find("velocity")) flow.velocity = as_positive(*velocity);
  if (const Node* reynolds = node.find("reynolds")) {
    flow.viscosity = as_positive(required(node, "velocity", "1")) * flow.length / as_positive(*reynolds);
    setup.identity["flow.reynolds"] = canonical(as_positive(*reynolds));
  } else if (const Node* viscosity = node.find("viscosity")) {
    flow.viscosity = as_positive(*viscosity);
    setup.identity["flow.viscosity"] = canonical(flow.viscosity);
  } else {
    node.fail("give flow.reynolds or flow.viscosity");
  }
  if (const Node* density = node.find("density")) flow.density = as_positive(*density);
  if (const Node* acceleration = node.find("acceleration"))
    flow.acceleration = as_vector(*acceleration, setup.grid.dimensions);
  setup.units.density = flow.density;
  setup.identity["flow.velocity"] = flow.velocity ? canonical(*flow.velocity) : "none";
  setup.identity["flow.density"] = canonical(flow.density);
  setup.identity["flow.acceleration"] = canonical(flow.acceleration);
}

void read_boundaries(const Node& root, Case& setup) {
  constexpr const char* kKindNames[] = {"periodic", "wall", "slip", "velocity", "pressure"};
  for (int f = 0; f < kFaces; ++f) {
    const int axis = f / 2;
    Face& face = setup.faces[f];
    if (axis >= setup.grid.dimensions || setup.grid.periodic[axis]) face.kind = Face::Kind::periodic;
    if (const Node* node = root.section("boundaries").find(face_names()[f])) read_face(*node, axis, face, setup);
    setup.identity["boundaries." + face_names()[f]] = kKindNames[static_cast<int>(face.kind)];
  }
  set_pressure_datum(setup);
}

void read_initial(const Node& root, const std::filesystem::path& folder, Case& setup) {
  const Node& node = root.section("initial");
  const int dimensions = setup.grid.dimensions;
  Initial& initial = setup.initial;
  refuse_both(node, "from", "velocity");
  refuse_both(node, "from", "pressure");
  if (const Node* velocity = node.find("velocity")) initial.velocity = as_formulas(*velocity, dimensions);
  initial.pressure.constant = setup.units.pressure_datum;
  if (const Node* pressure = node.find("pressure"))
    initial.pressure = as_formula(*pressure, kAxisNames.substr(0, dimensions));
  setup.identity["initial.velocity"] = canonical(initial.velocity);
  setup.identity["initial.pressure"] = canonical(initial.pressure);
  setup.identity["initial.from"] = "none";
  if (const Node* from = node.find("from")) {
    initial.from = as_file(*from, folder);
    setup.identity["initial.from"] = from->blame([&] { return fingerprint(*initial.from); });
  }
}

}  // namespace lbm::reader
