"""Saved figures, by the names of their rows."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    value: float
    detail: str
    hardware: str
    fused_steps: int
    version: str
    scale: float
    seconds: float
    repeats: int


Results = dict[str, Result]


def load(file: Path) -> Results:
    saved = json.loads(file.read_text())
    if saved.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"{file} does not hold results of format version {FORMAT_VERSION}")
    return {name: Result(**fields) for name, fields in saved["rows"].items()}


def save(results: Results, file: Path) -> None:
    rows = {name: asdict(result) for name, result in results.items()}
    draft = file.with_name(file.name + ".part")
    draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "rows": rows}, indent=1) + "\n")
    draft.replace(file)


def quantity(value: float, unit: str) -> str:
    number = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return number + ("" if unit in ("×", "%") else " ") + unit
