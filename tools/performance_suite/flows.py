"""The flows that are timed. Lengths are in cells, so that a scaled-down grid keeps its relaxation time."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

Cells = tuple[int, ...]
Case = dict[str, Any]


@dataclass(frozen=True)
class Flow:
    build: Callable[[Cells, Path], Case]  # it may write files into the folder
    cells: Cells
    reynolds: float = 1000  # on the first side
    settings: tuple[tuple[str, str], ...] = ()
    bytes_per_cell: int | None = None  # a cap on memory
    ranks: int = 1

    def set(self, **settings: object) -> "Flow":
        """With more overrides; compute__layout stands for compute.layout."""
        added = tuple((key.replace("__", "."), str(value)) for key, value in settings.items())
        return replace(self, settings=self.settings + added)

    def scaled(self, scale: float) -> Cells:
        return tuple(max(8, round(side * scale)) for side in self.cells)

    def case(self, scale: float, folder: Path) -> Case:
        cells = self.scaled(scale)
        case: Case = {
            "flow": {"viscosity": self.cells[0] / self.reynolds, "length": cells[0], "velocity": 1},
            "domain": {"size": cells, "resolution": cells[0]},
            "numerics": {"collision": "bgk"},
            "output": {"fields": {"what": []}},
        }
        if self.bytes_per_cell:
            case["compute"] = {"memory": f"{self.bytes_per_cell * math.prod(cells) / 1e6:.3f}MB"}
        for section, keys in self.build(cells, folder).items():
            merged = case.get(section, {}) | keys
            case[section] = {key: value for key, value in merged.items() if value is not None}
        return case


def along_x(cells: Cells) -> list[int]:
    return [1, 0, 0][: len(cells)]


def still(cells: Cells, _folder: Path) -> Case:
    return {"domain": {"periodic": list("xyz"[: len(cells)])}}


def box(cells: Cells, folder: Path) -> Case:
    """The periodic shear waves of cases/box.yaml."""
    waves = [f"sin(2*pi*{axis}/{side})" for axis, side in zip("xyz", cells, strict=False)]
    return still(cells, folder) | {"initial": {"velocity": waves[1:] + waves[:1]}}


def vortices(cells: Cells, folder: Path) -> Case:
    """Formulas in all three coordinates, which must be evaluated in every cell."""
    x, y, z = (f"(2*pi*{axis}/{side})" for axis, side in zip("xyz", cells, strict=True))
    velocity = [f"sin{x}*cos{y}*cos{z}", f"-cos{x}*sin{y}*cos{z}", 0]
    return still(cells, folder) | {"initial": {"velocity": velocity}}


def cavity(cells: Cells, _folder: Path) -> Case:
    return {"boundaries": {"ymax": {"velocity": along_x(cells)}}}


def tunnel(cells: Cells, _folder: Path) -> Case:
    """A sphere or circle, a quarter as wide as the tunnel, between an inlet, an outlet and slip faces."""
    sides = {axis + end: "slip" for axis in "yz"[: len(cells) - 1] for end in ("min", "max")}
    ball = {"center": [0.3 * cells[0], *(side / 2 for side in cells[1:])], "radius": min(cells) / 8}
    return {
        "boundaries": {"xmin": {"velocity": along_x(cells)}, "xmax": {"pressure": 0}} | sides,
        "bodies": {"ball": {"sphere" if len(cells) == 3 else "circle": ball}},
        "initial": {"velocity": along_x(cells)},
    }


def mesh(cells: Cells, folder: Path) -> Case:
    file = str(ROOT / "cases/geometry/sphere.stl")
    placed = {"file": file, "scale": 0.8 * min(cells), "translate": [side / 2 for side in cells]}
    return still(cells, folder) | {"bodies": {"ball": {"mesh": placed}}}


def duct(cells: Cells, _folder: Path) -> Case:
    """Driven by a force along the last axis."""
    last = len(cells) - 1
    return {"flow": {"acceleration": [0] * last + [1e-5]}, "domain": {"periodic": ["xyz"[last]]}}


def scan(cells: Cells, folder: Path) -> Case:
    """The duct, 80% solid but for four round channels that wind along it."""
    side = cells[0]
    radius = side * math.sqrt(0.2 / (4 * math.pi))
    with (folder / "scan.raw").open("wb") as file:
        for z in range(side):
            plane = bytearray(b"\1" * side**2)
            for channel in range(4):
                angle = 2 * math.pi * z / side + channel
                centre_x = side * (0.25 + 0.5 * (channel % 2) + 0.1 * math.cos(angle))
                centre_y = side * (0.25 + 0.5 * (channel // 2) + 0.1 * math.sin(angle))
                for y in range(math.ceil(centre_y - radius), math.ceil(centre_y + radius)):
                    half = math.sqrt(max(0, radius**2 - (y - centre_y) ** 2))
                    first, end = round(centre_x - half), round(centre_x + half)
                    plane[y * side + first : y * side + end] = bytes(end - first)
            file.write(plane)
    case = duct(cells, folder)
    case["domain"] |= {"size": None, "resolution": None}
    return case | {"bodies": {"rock": {"voxels": {"file": "scan.raw", "shape": cells, "spacing": 1, "solid": [1]}}}}


def random_flow(seed: int) -> Flow:
    """Any shape from ten thousand to thirty million cells, with any lattice, collision, precision and layout."""
    draw = random.Random(seed)
    lattice = draw.choice(["D2Q9", "D3Q19", "D3Q19", "D3Q27"])
    axes = 2 if lattice == "D2Q9" else 3
    aspects = [2 ** draw.uniform(-1.5, 1.5) for _ in range(axes)]
    unit = (10 ** draw.uniform(4, 7.5) / math.prod(aspects)) ** (1 / axes)
    cells = tuple(max(16, round(unit * aspect)) for aspect in aspects)
    build = draw.choice([box, cavity, tunnel, duct])
    flow = Flow(build, cells, reynolds=cells[0]).set(
        numerics__lattice=lattice,
        numerics__collision=draw.choice(["bgk", "trt", "regularized"] + ["cumulant"] * (lattice == "D3Q27")),
        compute__precision=draw.choice(["fp32", "fp32", "fp64"] + ["fp16"] * (build is not duct)),
        compute__layout=draw.choice(["soa", "soa", "soa", "aosoa", "aos"]),
    )
    return flow.set(numerics__smagorinsky=0.1) if draw.random() < 0.3 else flow
