"""Runs cases through the lbm command and reads what they wrote."""

import csv
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]

# Large runs take turns on one device. A few at a time hide each other's start-up; more gain nothing.
MOST_LARGE_RUNS = 3

Columns = dict[str, list[float]]


@dataclass(frozen=True)
class Run:
    name: str
    case: str
    settings: dict[str, object] = field(default_factory=dict)
    small: bool = False  # over within seconds on one CPU core, so not worth building GPU kernels for
    history: tuple[str, ...] = ()  # the columns to keep


@dataclass
class Result:
    seconds: float
    error: str = ""
    summary: dict[str, Any] = field(default_factory=dict)
    history: Columns = field(default_factory=dict)
    lines: dict[str, Columns] = field(default_factory=dict)


def read_rows(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def read_columns(file: Path, names: tuple[str, ...] | None = None) -> Columns:
    rows = read_rows(file)
    return {name: [float(row[name]) for row in rows] for name in (rows[0] if names is None else names)}


def command_of(run: Run, lbm: str, overrides: list[str], out: Path) -> list[str]:
    settings: dict[str, object] = {**run.settings, "output.fields": {"what": []}}
    if run.small:
        settings |= {"compute.device": "cpu", "compute.threads": 1}
    command = [lbm, "--case", str(ROOT / "cases" / f"{run.case}.yaml"), "--out", str(out)]
    for setting in [f"{key}={json.dumps(value)}" for key, value in settings.items()] + overrides:
        command += ["--set", setting]
    return command


def measure(run: Run, lbm: str, overrides: list[str], scratch: Path) -> Result:
    out = scratch / run.name
    # A tile that was chosen while other runs shared the GPU must stay out of the user's cache.
    environment = {**os.environ, "LBM_CACHE": str(scratch / "cache")}
    start = time.monotonic()
    process = subprocess.run(
        command_of(run, lbm, overrides, out),
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    result = Result(seconds=round(time.monotonic() - start, 1))
    if (out / "summary.json").exists():
        result.summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    if process.returncode != 0:
        last_words = " ".join(process.stdout.splitlines()[-2:])
        result.error = f"exit status {process.returncode}: {result.summary.get('message') or last_words}"
    # An unconverged run fails its check, but its values show how far off it is.
    if process.returncode == 0 or result.summary.get("status") == "unconverged":
        result.history = read_columns(out / "history.csv", run.history)
        result.lines = {file.stem: read_columns(file, ("x", "y", "ux", "uy")) for file in out.glob("lines/*.csv")}
    return result


def run_all(runs: list[Run], lbm: str, overrides: list[str], jobs: int) -> Iterator[tuple[str, Result]]:
    """Yields each run's name and result as it ends."""
    slots = threading.Semaphore(jobs)
    cancelled = threading.Event()

    def take_turn(run: Run, scratch: Path) -> Result:
        with slots:
            return Result(0, "cancelled") if cancelled.is_set() else measure(run, lbm, overrides, scratch)

    with (
        tempfile.TemporaryDirectory(prefix="lbm-validate-") as scratch,
        ThreadPoolExecutor(MOST_LARGE_RUNS) as large,
        ThreadPoolExecutor(max(jobs - MOST_LARGE_RUNS, 1)) as small,
    ):
        names = {(small if run.small else large).submit(take_turn, run, Path(scratch)): run.name for run in runs}
        try:
            for future in as_completed(names):
                yield names[future], future.result()
        finally:
            cancelled.set()
