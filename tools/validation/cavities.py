"""Lid-driven cavities against published centre-line profiles."""

from .findings import Check, Curve, Findings, Panel, at_most, second_order
from .runs import ROOT, Result, Run, read_columns

# Each line of the cavity cases, with the suffix of its table and that table's columns.
LINES = {"centre": ("u", "y", "ux"), "horizontal": ("v", "x", "uy")}
AUTHORS = {"ghia": "Ghia et al.", "botella": "Botella & Peyret", "albensoeder": "Albensoeder & Kuhlmann"}


def cavity_run(source: str, reynolds: int, cells: int) -> Run:
    cube = source == "albensoeder"
    settings: dict[str, object] = {"flow.reynolds": reynolds, "domain.resolution": cells, "run.until": 150}
    if source == "botella":
        settings["run.converged"] = 2e-4  # what is left of the start must stay well below the error on 256²
    for line, (suffix, _, _) in LINES.items():
        settings[f"output.lines.{line}.compare"] = f"reference/{source}_re{reynolds}_{suffix}.csv"
    small = not cube and cells <= 128
    return Run(f"{source}_re{reynolds}_{cells}", "cavity3d" if cube else "cavity", settings, small)


def largest_error(result: Result) -> float:
    return float(max(result.summary["lines"][line]["max_error"] for line in LINES))


def profiles(source: str, reynolds: int, title: str, result: Result) -> Panel:
    curves = []
    table_x: list[float] = []
    table_y: list[float] = []
    for line, (suffix, along, quantity) in LINES.items():
        curves.append(Curve(f"{quantity} along {along}", result.lines[line][along], result.lines[line][quantity]))
        table = read_columns(ROOT / f"cases/reference/{source}_re{reynolds}_{suffix}.csv")
        table_x += table[along]
        table_y += table[quantity]
    curves.append(Curve(AUTHORS[source], table_x, table_y, "points"))
    return Panel("cavities", title, "position on the centre line", "velocity", curves)


def against(source: str, reynolds: int, tolerances: dict[int, float]) -> Check:
    """`tolerances` is by cells per side, finest last."""
    shape, power = ("Cubic", "³") if source == "albensoeder" else ("Square", "²")

    def evaluate(results: list[Result]) -> Findings:
        rows = [
            at_most(f"largest error on {cells}{power}", largest_error(result), tolerance)
            for (cells, tolerance), result in zip(tolerances.items(), results, strict=True)
        ]
        title = f"Re {reynolds}, {max(tolerances)}{power}"
        return Findings(rows, [profiles(source, reynolds, title, results[-1])])

    runs = [cavity_run(source, reynolds, cells) for cells in tolerances]
    return Check(f"{shape} cavity, Re {reynolds}, {AUTHORS[source]}", runs, evaluate)


def order() -> Check:
    cells = [64, 128, 256]

    def evaluate(results: list[Result]) -> Findings:
        errors = [largest_error(result) for result in results]
        panel = Panel("order", "Cavity, Re 1000", "cells", "largest error", [Curve("lbm", cells, errors)], True)
        return Findings([second_order(cells, errors)], [panel])

    return Check("Square cavity, Re 1000, Botella & Peyret", [cavity_run("botella", 1000, n) for n in cells], evaluate)


def stability() -> Check:
    # Long enough to settle. At Re 10000 the flow stays unsteady.
    durations = {0.01: 0.002, 1: 0.2, 100: 20, 1000: 60, 3200: 100, 10000: 200}
    runs = [
        Run(
            f"stability_re{reynolds:g}",
            "cavity",
            {
                "flow.reynolds": reynolds,
                "domain.resolution": 256,
                "run": {"until": until},
                "output": {"every": until / 20},
            },
            small=reynolds <= 100,
            history=("max_speed",),
        )
        for reynolds, until in durations.items()
    ]

    def evaluate(results: list[Result]) -> Findings:
        return Findings(
            [
                at_most(f"top speed at Re {reynolds:g}, to t = {until:g}", max(result.history["max_speed"]), 1.1)
                for (reynolds, until), result in zip(durations.items(), results, strict=True)
            ]
        )

    return Check("Square cavity on 256², stability", runs, evaluate)
