"""What a check finds: rows of the table, each held against its tolerance, and plots."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .runs import Result, Run

LEAST_ORDER = 1.8


@dataclass(frozen=True)
class Row:
    quantity: str
    measured: str
    required: str
    passed: bool
    check: str = ""
    device: str = ""


def at_most(quantity: str, value: float, limit: float) -> Row:
    return Row(quantity, f"{value:.3g}", f"at most {limit:g}", value <= limit)


def near(quantity: str, value: float, reference: float, percent: float) -> Row:
    off = 100 * (value / reference - 1)
    return Row(quantity, f"{value:.5g} ({off:+.2f}%)", f"{reference:.5g} ± {percent:g}%", abs(off) <= percent)


def second_order(cells: Sequence[float], errors: Sequence[float]) -> Row:
    order = -statistics.linear_regression([math.log(n) for n in cells], [math.log(e) for e in errors]).slope
    grids = ", ".join(f"{n:g}" for n in cells)
    return Row(f"order over {grids} cells", f"{order:.2f}", f"at least {LEAST_ORDER}", order >= LEAST_ORDER)


@dataclass(frozen=True)
class Curve:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "reference", "points"] = "line"


@dataclass(frozen=True)
class Panel:
    figure: str
    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    logarithmic: bool = False


@dataclass(frozen=True)
class Findings:
    rows: list[Row]
    panels: list[Panel] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    title: str
    runs: list[Run]
    evaluate: Callable[[list[Result]], Findings]

    def judge(self, results: dict[str, Result]) -> Findings:
        own = [results.get(run.name, Result(0, "not measured")) for run in self.runs]
        failures = [
            Row(run.name, result.error, "runs", False)
            for run, result in zip(self.runs, own, strict=True)
            if result.error
        ]
        findings = Findings(failures) if failures else self.evaluate(own)
        device = "; ".join(sorted({result.summary["device"] for result in own if result.summary}))
        return replace(findings, rows=[replace(row, check=self.title, device=device) for row in findings.rows])
