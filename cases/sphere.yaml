# yaml-language-server: $schema=case.schema.json
# Drag on a sphere at Re 100, from a triangle mesh. The drag coefficient is 1.09 (Clift, Grace & Weber 1978).
# The sphere blocks under 1% of the tunnel, which takes 29 million cells.
flow: {reynolds: 100, length: 1, velocity: 1}
domain: {origin: [-4, -4.5, -4.5], size: [11, 9, 9], resolution: 32}
boundaries:
  xmin: {velocity: [1, 0, 0]}
  xmax: {pressure: 0, sponge: 1.5}
  ymin: slip
  ymax: slip
  zmin: slip
  zmax: slip
bodies:
  sphere: {mesh: {file: geometry/sphere.stl}}
initial: {velocity: [1, 0, 0]}
run: {until: 12}
output:
  fields:
    region: {min: [-2, -2, -2], max: [5, 2, 2]}
