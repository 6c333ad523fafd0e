"""Flows with an exact solution. Their lines pass through cell centres, so that no interpolation enters the error."""

import math
from collections.abc import Callable

from .findings import Check, Curve, Findings, Panel, at_most, second_order
from .runs import Result, Run

# At a fixed tau the Mach number falls with the cell size, so the compressibility error is second order too.
TAU = 0.8


def diagonal(start: list[float], end: list[float], points: int) -> dict[str, object]:
    return {"diagonal": {"from": start, "to": end, "points": points}}


def relative_error(pairs: list[tuple[float, float]]) -> float:
    """Of (computed, exact) pairs, in the 2-norm."""
    return math.sqrt(sum((value - exact) ** 2 for value, exact in pairs) / sum(exact**2 for _, exact in pairs))


def convergence(
    title: str, grids: list[int], run_on: Callable[[int], Run], error_of: Callable[[Result], float]
) -> Check:
    def evaluate(results: list[Result]) -> Findings:
        errors = [error_of(result) for result in results]
        panel = Panel("order", title, "cells", "relative error", [Curve("lbm", grids, errors)], True)
        return Findings([second_order(grids, errors)], [panel])

    return Check(title, [run_on(cells) for cells in grids], evaluate)


def vortex(slip: bool) -> Check:
    viscosity = 0.2
    side = math.pi if slip else 2 * math.pi

    def run_on(cells: int) -> Run:
        first, last = side / cells / 2, side - side / cells / 2
        settings: dict[str, object] = {
            "flow": {"viscosity": viscosity, "length": side, "velocity": 1},
            "domain": {"size": [side, side], "resolution": cells, "periodic": [] if slip else ["x", "y"]},
            "numerics.tau": TAU,
            "compute.precision": "fp64",
            "run.until": 2.5,
            "output": {"lines": diagonal([first, first], [last, last], cells)},
        }
        if slip:
            settings["boundaries"] = dict.fromkeys(["xmin", "xmax", "ymin", "ymax"], "slip")
        return Run(f"vortex_{'slip' if slip else 'periodic'}_{cells}", "taylor_green", settings, small=True)

    def error_of(result: Result) -> float:
        line = result.lines["diagonal"]
        exact = [math.exp(-2 * viscosity * result.summary["time"]) * math.sin(x) * math.cos(x) for x in line["x"]]
        return relative_error(
            [*zip(line["ux"], exact, strict=True), *zip(line["uy"], [-u for u in exact], strict=False)]
        )

    return convergence(f"Taylor-Green vortex, {'slip faces' if slip else 'periodic'}", [16, 32, 64], run_on, error_of)


def pipe() -> Check:
    def run_on(cells: int) -> Run:
        half_cell = 0.5 / cells
        centres = [(k + 0.5) / cells for k in range(cells // 2)]
        # By symmetry, the rows between the diagonal and the wall stand for the whole cross-section.
        rows = {
            f"row{k}": {"from": [z, half_cell, z], "to": [centres[-1], half_cell, z], "points": len(centres) - k}
            for k, z in enumerate(centres)
            if 2 * z * z < 0.25
        }
        settings: dict[str, object] = {
            # Along y, since rows of two cells along x would waste the CPU's vectors.
            "domain": {
                "origin": [-0.625, 0, -0.625],
                "size": [1.25, 2 / cells, 1.25],
                "resolution": cells,
                "periodic": ["y"],
            },
            "flow.acceleration": [0, 1.6, 0],
            "bodies.pipe.implicit": "sqrt(x^2 + z^2) - 0.5",
            "numerics.tau": TAU,
            "compute.precision": "fp64",
            "run": {"until": 6},
            "output": {"lines": rows},
        }
        return Run(f"pipe_section_{cells}", "pipe", settings, small=True)

    def error_of(result: Result) -> float:
        pairs = []
        for row in result.lines.values():
            z = row["x"][0]
            pairs += [(uy, max(1 - 4 * (x * x + z * z), 0)) for x, uy in zip(row["x"], row["uy"], strict=True)]
        return relative_error(pairs)

    # The error scatters with how the circle cuts the grid, so the fit takes many grids.
    return convergence("Pipe flow", [16, 24, 32, 40, 48, 64], run_on, error_of)


def poiseuille() -> Check:
    settings: dict[str, object] = {
        "numerics.collision": "trt",
        "compute.precision": "fp64",
        "run": {"until": 40},
        "output": {"lines": diagonal([1 / 64, 1 / 64], [63 / 64, 63 / 64], 32)},
    }

    def evaluate(results: list[Result]) -> Findings:
        line = results[0].lines["diagonal"]
        error = max(abs(ux - 4 * y * (1 - y)) for y, ux in zip(line["y"], line["ux"], strict=True))
        return Findings([at_most("largest error on 32 cells", error, 1e-12)])

    return Check("Poiseuille flow, TRT in FP64", [Run("poiseuille", "poiseuille", settings, small=True)], evaluate)
