#include <cmath>

#include "case/reading.hpp"
#include "import/mesh.hpp"
#include "support/scratch_folder.hpp"

namespace lbm::test {
namespace {

using testing::IsEmpty;

double reference_speed(const Case& setup) { return setup.numerics.lattice_velocity * setup.units.velocity(); }

TEST(Lattice, FollowsFromThePhysics) {
  const Case setup = cavity();
  EXPECT_EQ(setup.grid.cells, (CellIndex{128, 128, 1}));
  EXPECT_DOUBLE_EQ(setup.units.dt, 0.05 / 128);
  EXPECT_DOUBLE_EQ(setup.numerics.tau, 0.5192);
  EXPECT_EQ(setup.run.steps, 768'000);
  EXPECT_EQ(setup.numerics.lattice, LatticeKind::d2q9);
  EXPECT_EQ(setup.faces[0].kind, Face::Kind::wall);
  EXPECT_EQ(setup.faces[4].kind, Face::Kind::periodic);
  EXPECT_FALSE(setup.grid.periodic[2]);
  EXPECT_THAT(setup.warnings, IsEmpty());
}

TEST(Lattice, SlowFlowStaysAtMaxTauAndSaysWhy) {
  const Case setup = cavity({"flow.reynolds=0.01", "domain.resolution=64"});
  EXPECT_EQ(setup.numerics.tau, 1);
  EXPECT_DOUBLE_EQ(setup.flow.viscosity * setup.units.dt * 64 * 64, 1.0 / 6);
  EXPECT_THAT(setup.notes, mentions("960.5"));
}

TEST(Lattice, TauMayBeGivenOutright) {
  EXPECT_NEAR(cavity({"numerics.tau=0.5384"}).numerics.lattice_velocity, 0.1, 1e-12);
  expect_refused(kCavity, {"numerics.tau=1"}, {"numerics.tau", "cells per step", "0.5384"});
  expect_refused(kCavity, {"numerics.tau=0.5"}, {"above 0.5"});
  expect_refused(kCavity, {"numerics={tau: 0.52, max_tau: 1}"}, {"conflicts"});
}

TEST(Lattice, CollisionAndLatticeSuitEachOther) {
  EXPECT_EQ(cavity().numerics.collision, Collision::regularized);
  EXPECT_EQ(cavity({"flow.reynolds=384", "numerics.collision=Auto"}).numerics.collision, Collision::trt);  // tau 0.55
  EXPECT_EQ(cavity({"flow.reynolds=1e6", "numerics.smagorinsky=0.1"}).numerics.collision, Collision::regularized);
  const Overrides cube{"domain.size=[1, 1, 1]", "boundaries=null", "numerics.collision=CUMULANT"};
  EXPECT_EQ(cavity(cube).numerics.lattice, LatticeKind::d3q27);
  expect_refused(cavity(cube).resolved, {"numerics.lattice=d3q19"}, {"cumulant needs D3Q27"});
  expect_refused(kCavity, {"numerics.collision=cumulant"}, {"in 2D use regularized"});
  expect_refused(kCavity, {"numerics.lattice=D3Q19"}, {"2D"});
  expect_refused(kCavity, {"numerics.collision=regularised"}, {"did you mean \"regularized\""});
}

TEST(Lattice, RiskyChoicesWarn) {
  EXPECT_THAT(cavity({"flow.reynolds=1e5", "domain.resolution=32", "numerics.collision=bgk"}).warnings,
              mentions("diverge"));
  EXPECT_THAT(cavity({"flow.reynolds=1e5", "numerics.smagorinsky=0.1"}).warnings, IsEmpty());
  EXPECT_THAT(cavity({"flow.reynolds=1e4", "domain.resolution=256"}).warnings, IsEmpty());
  EXPECT_THAT(cavity({"numerics.lattice_velocity=0.2"}).warnings, mentions("Mach"));
  EXPECT_THAT(cavity({"run.converged=1e-5"}).warnings, mentions("fp64"));
  EXPECT_THAT(cavity({"run.converged=1e-5", "compute.precision=fp64"}).warnings, IsEmpty());
}

TEST(Lattice, ACoarseCubicCavityWarnsOnD3Q19Alone) {
  const auto cube = [](const char* resolution, const char* numerics) {
    return cavity({"domain.size=[1, 1, 1]", "boundaries.ymax.velocity=[1, 0, 0]", resolution, numerics}).warnings;
  };
  EXPECT_THAT(cube("domain.resolution=32", "numerics.lattice=D3Q19"), mentions("may diverge"));
  EXPECT_THAT(cube("domain.resolution=24", "numerics.lattice_velocity=0.1"), mentions("may diverge"));
  EXPECT_THAT(cube("domain.resolution=40", "numerics.lattice=D3Q19"), IsEmpty());
  EXPECT_THAT(cube("domain.resolution=32", "numerics.lattice=D3Q27"), IsEmpty());
  EXPECT_THAT(cube("domain.resolution=32", "numerics.smagorinsky=0.1"), IsEmpty());
}

TEST(Lattice, Fp16IsRefusedWhereItWouldStall) {
  EXPECT_THAT(cavity({"compute.precision=FP16"}).warnings, mentions("slow viscous change"));
  expect_refused(kCavity, {"compute.precision=fp16", "run.converged=1e-3"}, {"run.converged", "fp32"});
  expect_refused(kSlit, {"compute.precision=fp16"}, {"flow.acceleration"});
  expect_refused(kCavity, {"compute.precision=fp16", "boundaries={xmin: {pressure: 1}, xmax: {pressure: 0}}"},
                 {"pressure drive"});
}

TEST(Grid, HasExactlyTheCellsAskedFor) {
  EXPECT_EQ(cavity({"domain={size: [2.5, 0.37, 0.03], resolution: 100}", "boundaries=null"}).grid.cells,
            (CellIndex{250, 37, 3}));
  EXPECT_EQ(cavity({"domain.size=[6.283185, 6.283185]", "flow.length=2*pi"}).grid.cells, (CellIndex{128, 128, 1}));
  expect_refused(kCavity, {"domain={size: [1, 0.41], resolution: 10}"}, {"along y", "0.4 and 0.5"});
  expect_refused(kCavity, {"domain.size=[1, 1e-9]"}, {"not a whole number"});
}

TEST(Grid, OfAnyTotalSizeIsLeftForTheBackEndToRefuse) {
  for (const char* file : {"cases/cavity3d.yaml", "cases/box.yaml", "cases/sphere_array.yaml"}) {
    EXPECT_EQ(load_case(file, {"domain.resolution=3000000"}).grid.cells[2], 3'000'000);
  }
}

TEST(Boundaries, IllPosedOnesAreRefused) {
  expect_refused(kCavity, {"boundaries.ymax.velocity=[0, -1]"}, {"boundaries.ymax.velocity", "enters", "no outlet"});
  expect_refused(kCavity, {"boundaries.xmin.velocity=[y*(1-y), 0]"}, {"boundaries.xmin.velocity", "no outlet"});
  expect_refused(kCavity, {"boundaries={xmin: {velocity: [1, 0], factor: 'min(t, 1)'}, xmax: {velocity: [1, 0]}}"},
                 {"leaves"});
  expect_refused(kCavity, {"domain.periodic=[y]"}, {"case.yaml:4", "y is periodic"});
  expect_refused(kCavity, {"boundaries.zmin=slip"}, {"2D"});
  expect_refused(kCavity, {"boundaries.xmin=periodic"}, {"periodic: [x]"});
  expect_refused(kCavity, {"boundaries.xmin=outlet"}, {"{pressure: 0}"});
  expect_refused(kCavity, {"boundaries.ymax.pressure=0"}, {"conflicts"});
  expect_refused(kCavity, {"boundaries.xmax={pressure: 0, sponge: 2}"}, {"sponge", "0 to 1"});
  expect_refused(kCavity, {"boundaries={xmin: {pressure: 1}, xmax: {pressure: 0, sponge: 0.2}}"}, {"sponge", "brake"});
  expect_refused(kCavity,
                 {"boundaries={xmin: {velocity: [1, 0]}, ymin: {pressure: 0}, ymax: {pressure: 0, sponge: 0.2}}"},
                 {"sponge", "divides"});
}

TEST(Boundaries, BalancedFlowNeedsNoOutlet) {
  EXPECT_NO_THROW(cavity({"boundaries={xmin: {velocity: [6*y*(1-y), 0]}, xmax: {velocity: [1, 0]}}"}));
  EXPECT_NO_THROW(cavity({"boundaries.ymax.velocity=[1, sin(2*pi*x)]"}));
  EXPECT_NO_THROW(cavity({"boundaries.ymax.velocity=[cos(pi), sin(pi)]"}));
}

TEST(Boundaries, SpeedsAndPressuresMustFitTheLattice) {
  expect_refused(kCavity, {"numerics.lattice_velocity=1"}, {"numerics.lattice_velocity", "0.1 or less"});
  expect_refused(kCavity, {"boundaries.ymax.velocity=[100, 0]"},
                 {"boundaries.ymax.velocity", "flow.velocity near 100"});
  expect_refused(kCavity, {"boundaries.ymax.factor=t"}, {"flow.velocity near 300"});
  expect_refused(kCavity, {"initial.velocity=[20*x*y, 0]"}, {"initial.velocity", "cells per step"});
  expect_refused(kCavity, {"initial.pressure=101325"}, {"gauge"});
  expect_refused(kCavity, {"boundaries.xmax.pressure=101325"}, {"boundaries.xmax.pressure", "gauge"});
  expect_refused(kCavity, {"flow.acceleration=[0, -1000]"}, {"flow.acceleration"});
  EXPECT_THAT(cavity({"initial.pressure=10"}).warnings, mentions("density by 8%"));
  EXPECT_THAT(cavity({"boundaries.xmax.pressure=100", "initial.pressure=100 + x"}).warnings, IsEmpty());
}

TEST(Boundaries, ValuesInsideBodiesDoNotCount) {
  EXPECT_NO_THROW(cavity({"bodies.floor.box={min: [-1, -1], max: [2, 0.5]}", "initial.velocity=[sqrt(y - 0.5), 0]"}));
}

TEST(Drive, SpeedIsEstimatedFromThePassages) {
  EXPECT_NEAR(reference_speed(parse_case(kSlit)), 1, 1e-9);
  EXPECT_NEAR(reference_speed(parse_case(kSlit, {"boundaries.ymax=slip"})), 4, 1e-9);
  EXPECT_NEAR(reference_speed(parse_case(kSlit, {"bodies.b.box={min: [-1, 0.25], max: [3, 2]}"})), 1.0 / 16, 1e-9);
  EXPECT_NEAR(reference_speed(parse_case(kSlit, {"flow.acceleration=null", "domain.periodic=[]",
                                                 "boundaries={xmin: {pressure: 1.6}, xmax: {pressure: 0}}"})),
              1, 1e-9);
  EXPECT_NEAR(reference_speed(load_case("cases/pipe.yaml", {"flow.velocity=null"})), 1, 0.3);
  // The mean speeds of Sangani & Acrivos' series are 0.0747 and 0.45.
  EXPECT_NEAR(reference_speed(load_case("cases/sphere_array.yaml")), 0.12, 0.045);
  EXPECT_NEAR(reference_speed(load_case("cases/sphere_array.yaml", {"bodies.sphere.sphere.radius=0.09"})), 0.45, 0.2);
}

TEST(Drive, StrongerDriveShortensTheStep) {
  const Case setup = parse_case(kSlit, {"flow.acceleration=[8, 0]"});
  EXPECT_NEAR(setup.units.velocity(), 10 / 0.05, 1e-6);
  EXPECT_THAT(parse_case(kSlit, {"domain.periodic=[]"}).warnings, mentions("domain.periodic"));
  EXPECT_THAT(parse_case(kSlit, {"flow.velocity=1", "flow.acceleration=[80, 0]"}).warnings, mentions("speeds near"));
}

TEST(Spans, AreTimeOrStepsAndClocksAreRealTime) {
  const Case setup = cavity(
      {"run={until: 1e3 Steps, wall_time: 1.5h, checkpoint: 30m}", "output.every=0.1", "output.fields.every=1e-9"});
  EXPECT_EQ(setup.run.steps, 1000);
  EXPECT_EQ(setup.run.wall_seconds, 5400);
  EXPECT_EQ(setup.run.checkpoint_seconds, 1800);
  EXPECT_EQ(setup.output.every, 256);
  EXPECT_EQ(setup.output.fields.every, 1);
  EXPECT_EQ(cavity({"run.checkpoint=500 steps"}).run.checkpoint_steps, 500);
  expect_refused(kCavity, {"run.until=10s"}, {"real time"});
  expect_refused(kCavity, {"run.until=1.5 steps"}, {"whole number"});
  expect_refused(kCavity, {"run.wall_time=90"}, {"90s"});
  expect_refused(kCavity, {"output.every=0 steps"}, {"above zero"});
}

TEST(Compute, ReadsNamedValuesInAnyCase) {
  const Compute compute =
      cavity({"compute={layout: AoSoA, device: 'GPU:1', threads: 3, memory: 1.5 GiB, fused_steps: 4}"}).compute;
  EXPECT_EQ(compute.layout, "aosoa");
  EXPECT_EQ(compute.device, DeviceKind::gpu);
  EXPECT_EQ(compute.gpu_index, 1);
  EXPECT_EQ(compute.threads, 3);
  EXPECT_EQ(compute.memory, 3 << 29);
  EXPECT_EQ(compute.fused_steps, 4);
  EXPECT_EQ(cavity({"compute.memory=2GB"}).compute.memory, 2'000'000'000);
  for (const char* bad : {"memory=2", "device=cuda", "device=gpu:-1", "fused_steps=17", "threads=0", "layout=rows"}) {
    expect_refused(kCavity, {std::string("compute.") + bad}, {bad});
  }
}

TEST(Output, HistoryThinsOutOnSmallGridsWhateverTheRunsLength) {
  for (const char* until : {"run.until=300", "run.until=1000 steps"}) {
    const Output output = cavity({until}).output;
    EXPECT_EQ(output.every_at(1919), 120);
    EXPECT_EQ(output.every_at(1920), 240);
    EXPECT_EQ(output.every_at(1'000'000), 1920);
  }
  EXPECT_EQ(cavity({"domain.resolution=2048"}).output.every, 120);
  EXPECT_EQ(cavity({"output.average_from=1"}).output.every, 120);
  EXPECT_EQ(cavity({"output.every=480 steps"}).output.every_at(0), 480);
}

TEST(Output, RegionsBecomeCells) {
  const auto region = [](const std::string& text) {
    return cavity({"output.fields.region=" + text}).output.fields.region;
  };
  const CellRegion slice = region("{min: [0.25, 0.5], max: [9, 0.5]}");
  EXPECT_EQ(slice.begin, (CellIndex{32, 64, 0}));
  EXPECT_EQ(slice.end, (CellIndex{128, 65, 1}));
  EXPECT_EQ(region("{min: [0, 1], max: [1, 1]}").begin[1], 127);
  expect_refused(kCavity, {"output.fields.region={min: [2, 0], max: [3, 1]}"}, {"outside the box", "x = 0 to 1"});
  expect_refused(kCavity, {"output.probes.a=[0.5, 1.1]"}, {"output.probes.a", "y = 0 to 1"});
}

TEST(Identity, DiffersByTheKeyThatChanged) {
  const auto changed = [](const Overrides& overrides) {
    std::vector<std::string> keys;
    const auto before = cavity().identity;
    for (const auto& entry : cavity(overrides).identity) {
      if (!before.contains(entry.first) || before.at(entry.first) != entry.second) keys.push_back(entry.first);
    }
    return keys;
  };
  EXPECT_THAT(
      changed({"run.until=1", "output.every=1", "compute.layout=aos", "flow.reynolds=1e3", "boundaries.xmin=Wall"}),
      IsEmpty());
  EXPECT_THAT(changed({"flow.reynolds=999"}), testing::ElementsAre("flow.reynolds", "numerics.tau"));
  EXPECT_THAT(changed({"compute.precision=fp64"}), testing::ElementsAre("compute.precision"));
  EXPECT_THAT(changed({"boundaries.ymax.factor=0.5"}), testing::ElementsAre("boundaries.ymax.factor"));
}

class ImageCase : public testing::Test {
 protected:
  /// 6 x 4 x 2 voxels, of which the first row has the label 255.
  ImageCase() { folder_.write("rock.raw", std::string(6, '\xFF') + std::string(42, '\0')); }

  Case read(const Overrides& overrides = {}) const {
    return parse_case(
        "flow: {viscosity: 1e-6, acceleration: [1, 0, 0]}\ndomain: {periodic: [x]}\nrun: {until: 1 step}\n"
        "bodies:\n  lid: {box: {min: [1, 1, 1], max: [2, 2, 2]}}\n"
        "  rock: {voxels: {file: rock.raw, shape: [6, 4, 2], spacing: 5e-6, solid: [255], mirror: [x]}}\n",
        overrides, folder_ / "case.yaml");
  }

  ScratchFolder folder_;
};

TEST_F(ImageCase, SetsTheBoxAndStaysAtMaxTau) {
  const Case setup = read();
  EXPECT_EQ(setup.grid.cells, (CellIndex{12, 4, 2}));
  EXPECT_DOUBLE_EQ(setup.flow.length, 60e-6);
  EXPECT_EQ(setup.numerics.tau, 1);
  EXPECT_EQ(setup.numerics.collision, Collision::trt);
  EXPECT_EQ(setup.bodies.at(1).name, "rock");
  EXPECT_NO_THROW(read({"domain.resolution=12", "domain.size=[60e-6, 20e-6, 10e-6]"}));
}

TEST_F(ImageCase, MistakesNameTheLineOfTheCase) {
  expect_input_error([&] { read({"bodies.rock.voxels.solid=[1]"}); }, {"case.yaml:6", "255"});
  expect_input_error([&] { read({"bodies.rock.voxels.shape=[7, 7, 1]"}); }, {"case.yaml:6", "48", "49"});
  expect_input_error([&] { read({"bodies.rock.voxels.file=gone.raw"}); }, {"gone.raw", "relative to the case file"});
  expect_input_error([&] { read({"domain.resolution=64"}); }, {"the image sets"});
  expect_input_error([&] { read({"domain.size=[1, 1, 1]"}); }, {"the image sets the box"});
}

TEST_F(ImageCase, FileCountsByItsContents) {
  std::filesystem::copy_file(folder_ / "rock.raw", folder_ / "copy.raw");
  EXPECT_EQ(read({"bodies.rock.voxels.file=copy.raw"}).identity, read().identity);
  folder_.write("copy.raw", std::string(7, '\xFF') + std::string(41, '\0'));
  EXPECT_NE(read({"bodies.rock.voxels.file=copy.raw"}).identity, read().identity);
}

TEST(Bodies, MeshesArePlaced) {
  const ScratchFolder folder;
  const auto file = folder.write("a.obj", "v 1000 0 0\nv 0 1000 0\nv 0 0 1000\nf 1 2 3\n");
  const Case setup = load_case(
      "cases/box2d.yaml",
      {"bodies.a.mesh={scale: 1e-3, rotate: [0, 0, 90], translate: [0, 0, 2], file: '" + file.string() + "'}"});
  const TriangleMesh& mesh = *std::get<std::shared_ptr<const TriangleMesh>>(setup.bodies.at(0).shape);
  EXPECT_THAT(mesh.vertices.at(0), testing::Pointwise(testing::DoubleNear(1e-12), Vec3{0, 1, 2}));
}

TEST(Bodies, AFilePastTheLimitIsRefusedUnread) {
  const ScratchFolder folder;
  const auto file = folder.write("sparse.obj", "");
  std::filesystem::resize_file(file, std::uintmax_t{1} << 40);
  expect_input_error([&] { load_case("cases/box2d.yaml", {"bodies.a.mesh.file='" + file.string() + "'"}); }, {"limit"});
}

TEST(Bodies, NeedOneShapeThatSuitsTheDimensions) {
  expect_refused(kCavity, {"bodies.a.invert=true"}, {"no shape"});
  expect_refused(kCavity, {"bodies.a={implicit: x, box: {min: [0, 0], max: [1, 1]}}"}, {"conflicts"});
  expect_refused(kCavity, {"bodies.a.sphere={center: [0, 0], radius: 1}"}, {"use circle"});
  expect_refused(kCavity, {"bodies.a.circle={centre: [0, 0], radius: 1}"}, {"did you mean \"center\""});
  expect_refused(kCavity, {"bodies.a.box={min: [1, 0], max: [0, 1]}"}, {"min is above max along x"});
  expect_refused(kCavity, {"bodies.a.implicit=x < 0.5"}, {"negative"});
}

TEST(ShippedCases, LoadWithoutWarnings) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("cases")) {
    if (entry.path().extension() != ".yaml") continue;
    EXPECT_THAT(load_case(entry.path()).warnings, IsEmpty()) << entry.path();
    EXPECT_TRUE(contents_of(entry.path()).starts_with("# yaml-language-server: $schema=case.schema.json\n"));
    ++count;
  }
  EXPECT_GE(count, 14);
}

}  // namespace
}  // namespace lbm::test
