#include <algorithm>
#include <stdexcept>

#include "case/keys.hpp"
#include "import/voxel_image.hpp"
#include "lbm/options.hpp"
#include "lbm/physics/layout.hpp"

namespace lbm::reader {
namespace {

using Words = std::vector<std::string>;

template <class Enum>
Words names_up_to(Enum last) {
  Words names;
  for (int i = 0; i <= static_cast<int>(last); ++i) names.emplace_back(name_of(static_cast<Enum>(i)));
  return names;
}

std::vector<Key> make_keys() {
  using enum Type;
  const Words axes{"x", "y", "z"};
  Words collisions = names_up_to(Collision::cumulant);
  collisions.emplace_back("auto");
  Words layouts;
  Layouts::for_each([&](auto layout) { layouts.emplace_back(layout.kName); });

  // clang-format off
  return {
    {"flow", section, "", "The fluid and its reference scales"},
    {"flow.reynolds", number, "", "velocity x length / viscosity. Give this or viscosity"},
    {"flow.viscosity", number, "", "Kinematic viscosity"},
    {"flow.length", number, "", "Reference length. Required, unless an image gives its x extent"},
    {"flow.velocity", number, "", "Reference speed. A flow driven by force or pressure may give viscosity and omit this"},
    {"flow.density", number, "1", "Density of the fluid"},
    {"flow.acceleration", vector, "", "Uniform force per mass. With it, permeability is reported"},

    {"domain", section, "", "The box and its cells"},
    {"domain.size", vector, "", "Sides of the box: two for 2D, three for 3D. Required, unless an image sets the box"},
    {"domain.resolution", whole, "", "Cells per flow.length. Required, unless an image sets the box"},
    {"domain.origin", vector, "", "Lowest corner of the box; zero if omitted"},
    {"domain.periodic", choices, "[]", "Axes that wrap", axes},

    {"boundaries", section, "", "Conditions on the faces xmin, xmax, ymin, ymax, zmin and zmax"},
    {"boundaries.FACE", face, "wall", "A map with velocity or pressure, or a word", {"wall", "slip"}},
    {"boundaries.FACE.velocity", formulas, "", "Velocity of a lid or an inlet, in x, y, z"},
    {"boundaries.FACE.factor", formula, "1", "Multiplies the velocity; a formula in t"},
    {"boundaries.FACE.pressure", number, "", "Gauge pressure of an open face"},
    {"boundaries.FACE.sponge", number, "0", "Thickness of a layer that absorbs waves before a pressure face"},

    {"bodies", names, "", "Solids, by name"},
    {"bodies.NAME", section, "", "One of circle, sphere, box, implicit, mesh and voxels"},
    {"bodies.NAME.circle", section, "", "A circle, in 2D"},
    {"bodies.NAME.circle.center", vector, "", "Its centre"},
    {"bodies.NAME.circle.radius", number, "", "Its radius"},
    {"bodies.NAME.sphere", section, "", "A sphere, in 3D"},
    {"bodies.NAME.sphere.center", vector, "", "Its centre"},
    {"bodies.NAME.sphere.radius", number, "", "Its radius"},
    {"bodies.NAME.box", section, "", "A box along the axes"},
    {"bodies.NAME.box.min", vector, "", "Its lowest corner"},
    {"bodies.NAME.box.max", vector, "", "Its highest corner"},
    {"bodies.NAME.implicit", formula, "", "Solid where this formula in x, y, z is negative"},
    {"bodies.NAME.mesh", section, "", "A triangle mesh: scaled, then rotated, then translated. A 2D case takes its cut at z = 0"},
    {"bodies.NAME.mesh.file", path, "", "An STL, OBJ or PLY file"},
    {"bodies.NAME.mesh.scale", number, "1", "0.001 takes millimetres to metres"},
    {"bodies.NAME.mesh.rotate", vector, "[0, 0, 0]", "Degrees about x, then y, then z"},
    {"bodies.NAME.mesh.translate", vector, "[0, 0, 0]", "Where the mesh's origin goes"},
    {"bodies.NAME.voxels", section, "", "A segmented image. It sets the box, with one cell per voxel"},
    {"bodies.NAME.voxels.file", path, "", "A raw file (x fastest), a TIFF stack, or a PNG in 2D"},
    {"bodies.NAME.voxels.spacing", number, "", "Side of a voxel"},
    {"bodies.NAME.voxels.shape", wholes, "", "Voxels along each axis of a raw file"},
    {"bodies.NAME.voxels.type", choice, "uint8", "Values of a raw file, little-endian", Words(kVoxelTypeNames.begin(), kVoxelTypeNames.end())},
    {"bodies.NAME.voxels.solid", wholes, "", "Labels that are solid. May be omitted if the image holds 0 and one solid label"},
    {"bodies.NAME.voxels.mirror", choices, "[]", "Axes along which the image is doubled by its reflection", axes},
    {"bodies.NAME.invert", flag, "false", "The fluid is inside the shape"},
    {"bodies.NAME.area", number, "", "In coefficient = force / (density x velocity² x area / 2). If omitted: flow.length in 2D, the area seen along x in 3D"},

    {"initial", section, "", "The state at time zero; at rest if omitted"},
    {"initial.velocity", formulas, "", "Values, or formulas in x, y, z"},
    {"initial.pressure", formula, "",
     "Gauge pressure: a value, or a formula in x, y, z. If omitted: 0, or the face pressure nearest to it"},
    {"initial.from", path, "", "A frame of an earlier run, at any resolution, in place of velocity and pressure"},

    {"run", section, "", "When to stop and to save"},
    {"run.until", span, "", "End of the run, from time zero. Required"},
    {"run.converged", number, "", "Stop when the velocity's remaining relative change is below this"},
    {"run.wall_time", clock, "", "Save and leave before this much real time has passed"},
    {"run.checkpoint", text, "", "Save this often, keeping two: a clock or a span"},

    {"output", section, "", "What is recorded"},
    {"output.every", span, "", "Between rows of history. If omitted: 120 steps; on a small grid, more as the run goes on"},
    {"output.average_from", span, "", "Start of the means and RMS of fields, forces, probes and lines"},
    {"output.fields", section, "", "Frames for ParaView"},
    {"output.fields.what", choices, "[velocity, pressure]", "Fields in a frame; [] writes no frames", {"velocity", "pressure", "vorticity", "q_criterion"}},
    {"output.fields.every", span, "", "Between frames, from step 0. The last step is always written"},
    {"output.fields.region", section, "", "Part of the box to write. A flat region gives one layer of cells"},
    {"output.fields.region.min", vector, "", "Its lowest corner"},
    {"output.fields.region.max", vector, "", "Its highest corner"},
    {"output.probes", names, "", "Points whose velocity and pressure are recorded, by name"},
    {"output.probes.NAME", vector, "", "Its position"},
    {"output.lines", names, "", "Profiles, by name"},
    {"output.lines.NAME", section, "", "A straight line"},
    {"output.lines.NAME.from", vector, "", "Its start"},
    {"output.lines.NAME.to", vector, "", "Its end"},
    {"output.lines.NAME.points", whole, "", "Samples, both ends included; one cell apart if omitted"},
    {"output.lines.NAME.compare", path, "", "A CSV of one coordinate and one quantity to compare with"},

    {"numerics", section, "", "The scheme, in lattice units"},
    {"numerics.lattice", choice, "", "If omitted: D2Q9 in 2D, D3Q19 in 3D, D3Q27 with cumulant", names_up_to(LatticeKind::d3q27)},
    {"numerics.collision", choice, "auto", "auto is trt from tau 0.55 up, and regularized below", collisions},
    {"numerics.lattice_velocity", number, "0.05", "Most cells per step at flow.velocity"},
    {"numerics.max_tau", number, "1", "Largest relaxation time; it sets the time step of slow flows"},
    {"numerics.tau", number, "", "The relaxation time outright, in place of lattice_velocity and max_tau"},
    {"numerics.smagorinsky", number, "0", "Constant of the subgrid model, usually 0.1 to 0.2"},

    {"compute", section, "", "How the run is executed"},
    {"compute.layout", choice, "soa", "Order of the populations in memory", layouts},
    {"compute.precision", choice, "fp32", "fp16 is for storage only", names_up_to(Precision::fp64)},
    {"compute.device", text, "auto", "auto, cpu, gpu, or gpu:N for one of several"},
    {"compute.threads", whole, "", "CPU threads; if omitted or auto, OMP_NUM_THREADS or all the cores allowed"},
    {"compute.memory", text, "", "Cap on what the solver allocates, such as 2GB or 512MiB; what is free if omitted"},
    {"compute.fused_steps", whole, "auto", "Steps per pass through memory; 1 is the classic kernel"},
  };
  // clang-format on
}

}  // namespace

const std::vector<Key>& keys() {
  static const std::vector<Key> kKeys = make_keys();
  return kKeys;
}

const Key& key_at(std::string_view path) {
  const auto found = std::find_if(keys().begin(), keys().end(), [&](const Key& key) { return key.path == path; });
  if (found == keys().end()) throw std::logic_error("the table of keys lacks " + std::string(path));
  return *found;
}

const Words& face_names() {
  static const Words kNames{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  return kNames;
}

}  // namespace lbm::reader
