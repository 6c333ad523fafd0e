# yaml-language-server: $schema=case.schema.json
# A mesh in a wind tunnel at Re 100,000, in air, for ten flow-through times. Put your own mesh in place of the ball.
# 32 cells across do not resolve a boundary layer at this speed, so take the drag as a rough figure.
flow: {viscosity: 1.5e-5, density: 1.2, length: 0.15, velocity: 10}
domain: {origin: [-0.3, -0.3, -0.3], size: [1.2, 0.6, 0.6], resolution: 32}
boundaries:
  xmin: {velocity: [10, 0, 0]}
  xmax: {pressure: 0, sponge: 0.15}
  ymin: slip
  ymax: slip
  zmin: slip
  zmax: slip
bodies:
  ball: {mesh: {file: geometry/sphere.stl, scale: 0.15}}
initial: {velocity: [10, 0, 0]}
numerics: {smagorinsky: 0.1}
run: {until: 1.2}
output:
  average_from: 0.36
  fields: {what: [velocity, pressure, q_criterion]}
