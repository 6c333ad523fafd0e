# yaml-language-server: $schema=case.schema.json
# The 2D speed benchmark: a periodic square. It is not at rest, so a wrong index changes the checksum.
flow: {reynolds: 1000, length: 1, velocity: 1}
domain: {size: [1, 1], resolution: 1024, periodic: [x, y]}
initial: {velocity: ["sin(2*pi*y)", "sin(2*pi*x)"]}
numerics: {lattice: D2Q9, collision: bgk}
run: {until: 1200 steps}
output: {fields: {what: []}}
