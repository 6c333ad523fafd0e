// Steps a lid-driven cavity through the library, follows the flow at its centre, and writes frames for ParaView.
#include <cstdio>
#include <exception>
#include <lbm/simulation.hpp>

constexpr const char* kCase = R"(
flow: {reynolds: 100, length: 1, velocity: 1}
domain: {size: [1, 1], resolution: 64}
boundaries: {ymax: {velocity: [1, 0]}}
run: {until: 20}
)";

int main(int argc, char** argv) {
  try {
    lbm::Simulation flow(lbm::parse_case(kCase));
    const auto steps = flow.setup().run.steps;
    while (flow.step() < steps) {
      flow.advance(steps / 5);
      flow.write_frame(argc > 1 ? argv[1] : "out/example", /*overwrite=*/true);
      const lbm::PointValue centre = flow.values_at({{0.5, 0.5, 0}}).front();
      std::printf("t = %4.1f   ux at the centre = %.4f\n", flow.time(), centre.velocity[0]);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
