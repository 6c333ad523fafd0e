# yaml-language-server: $schema=case.schema.json
# Permeability of a segmented scan, with water in SI units. The image sets the box, with one cell per voxel.
flow: {viscosity: 1e-6, density: 1000, acceleration: [1, 0, 0]}
domain: {periodic: [x, y, z]}  # for a sample that does not wrap: periodic: [x], and mirror: [x] in voxels
bodies:
  rock: {voxels: {file: geometry/porous.tif, spacing: 5e-6, solid: [1]}}
run: {until: 100000 steps, converged: 1e-3}
