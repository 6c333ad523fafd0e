# yaml-language-server: $schema=case.schema.json
# Creeping flow through a simple cubic array of spheres, half as wide as their spacing.
# The permeability is 1 / (6 pi x 0.25 x 2.8420) = 0.07467 (Sangani & Acrivos 1982).
flow: {viscosity: 1, length: 1, acceleration: [1, 0, 0]}
domain: {size: [1, 1, 1], resolution: 64, periodic: [x, y, z]}
bodies:
  sphere: {sphere: {center: [0.5, 0.5, 0.5], radius: 0.25}}
run: {until: 5, converged: 1e-3}
