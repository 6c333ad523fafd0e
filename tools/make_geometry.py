#!/usr/bin/env python3
"""Writes the sphere mesh and the porous sample of cases/geometry. Every run gives the same shapes."""

import itertools
import math
import random
import struct
import zlib
from pathlib import Path

Point = tuple[float, ...]
Triangle = tuple[Point, Point, Point]

SPHERE_RADIUS = 0.5
SUBDIVISIONS = 4  # 20 * 4^4 = 5120 triangles

SAMPLE_SIZE = 64
GRAIN_RADII = (6.0, 9.0)
POROSITY = 0.4
SEED = 1


def on_sphere(point: Point) -> Point:
    return tuple(SPHERE_RADIUS * c / math.hypot(*point) for c in point)


def unit_normal(triangle: Triangle) -> Point:
    u, v = ([b - a for a, b in zip(triangle[0], corner)] for corner in triangle[1:])
    normal = [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)]
    return tuple(c / math.hypot(*normal) for c in normal)


def icosahedron() -> list[Triangle]:
    """Wound outwards. Its faces are the triples of corners that are all one edge apart."""
    golden = (1 + math.sqrt(5)) / 2
    rectangle = [(0.0, a, b) for a in (-1.0, 1.0) for b in (-golden, golden)]
    corners = [p[k:] + p[:k] for p in rectangle for k in range(3)]
    faces = []
    for face in itertools.combinations(corners, 3):
        if all(math.isclose(math.dist(p, q), 2) for p, q in itertools.combinations(face, 2)):
            a, b, c = (on_sphere(p) for p in face)
            outwards = sum(n * x for n, x in zip(unit_normal((a, b, c)), a)) > 0
            faces.append((a, b, c) if outwards else (a, c, b))
    return faces


def subdivided(triangle: Triangle) -> list[Triangle]:
    a, b, c = triangle
    ab, bc, ca = (on_sphere(tuple(x + y for x, y in zip(p, q))) for p, q in ((a, b), (b, c), (c, a)))
    return [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]


def sphere_stl() -> bytes:
    triangles = icosahedron()
    for _ in range(SUBDIVISIONS):
        triangles = [part for triangle in triangles for part in subdivided(triangle)]
    records = (struct.pack("<12fH", *unit_normal(t), *t[0], *t[1], *t[2], 0) for t in triangles)
    return struct.pack("<80sI", b"Icosphere of unit diameter", len(triangles)) + b"".join(records)


def grain_pack() -> bytearray:
    """Overlapping spheres in a periodic cube, added until the porosity is reached. 1 is solid; x runs fastest."""
    n = SAMPLE_SIZE
    generator = random.Random(SEED)
    voxels = bytearray(n**3)
    while voxels.count(0) > POROSITY * len(voxels):
        centre = [n * generator.random() for _ in range(3)]
        radius = generator.uniform(*GRAIN_RADII)
        around = (range(math.ceil(c - radius), math.floor(c + radius) + 1) for c in centre)
        for x, y, z in itertools.product(*around):
            if math.dist((x, y, z), centre) <= radius:
                voxels[x % n + n * (y % n + n * (z % n))] = 1
    return voxels


def tiff_stack(voxels: bytearray) -> bytes:
    """One deflated strip of 8-bit grey per page, each followed by its directory."""
    n = SAMPLE_SIZE
    short, long = 3, 4
    file = bytearray(b"II*\0\0\0\0\0")
    link = 4  # where the offset of the next directory belongs
    for z in range(n):
        strip = zlib.compress(voxels[z * n * n : (z + 1) * n * n], 9)
        tags = [
            (256, long, n),  # width
            (257, long, n),  # height
            (258, short, 8),  # bits per sample
            (259, short, 8),  # compression: deflate
            (262, short, 1),  # zero is black
            (273, long, len(file)),  # strip offset
            (278, long, n),  # rows per strip
            (279, long, len(strip)),  # strip size
        ]
        file += strip + bytes(len(strip) % 2)
        struct.pack_into("<I", file, link, len(file))
        file += struct.pack("<H", len(tags))
        file += b"".join(struct.pack("<HHII", tag, kind, 1, value) for tag, kind, value in tags)
        link = len(file)
        file += bytes(4)
    return bytes(file)


def main() -> None:
    folder = Path(__file__).resolve().parent.parent / "cases" / "geometry"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "sphere.stl").write_bytes(sphere_stl())
    (folder / "porous.tif").write_bytes(tiff_stack(grain_pack()))


if __name__ == "__main__":
    main()
