"""Runs lbm and lbmpy's programs, and times them."""

import json
import math
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .flows import Flow

CORES = len(os.sched_getaffinity(0))
STEP_MULTIPLE = 24  # whole passes at the usual depths
SHORTEST_STEP_SECONDS = 5e-7
CPU_CORE_TO_H100 = 0.005  # a guess at their ratio of speeds, which only sets the length of a first run


class RunError(Exception):
    pass


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    seconds: float  # of the whole command
    seconds_to_first_step: float
    bytes_written: int
    on_cpu: bool

    @property
    def mlups(self) -> float:
        return float(self.summary["mlups"])

    @property
    def stepping_seconds(self) -> float:
        return float(math.prod(self.summary["cells"]) * self.summary["steps"] / self.mlups / 1e6)


def median_mlups(runs: list[Run]) -> float:
    return statistics.median(run.mlups for run in runs)


def steps_for(seconds: float, mlups: float, cells: int) -> int:
    step_seconds = max(cells / mlups / 1e6, SHORTEST_STEP_SECONDS)
    return STEP_MULTIPLE * math.ceil(seconds / step_seconds / STEP_MULTIPLE)


@dataclass
class Bench:
    lbm: Path
    lbmpy: Path | None
    mpirun: list[str]
    folder: Path
    device: str  # of flows that name none
    scale: float
    seconds: float
    repeats: int
    timed: dict[Flow, list[Run]] = field(default_factory=dict)
    started: set[Flow] = field(default_factory=set)

    def command(self, arguments: list[str], ranks: int = 1, cache: Path | None = None) -> Run:
        out, log = self.folder / "out", self.folder / "log"
        shutil.rmtree(out, ignore_errors=True)
        launcher = [*self.mpirun, "-n", str(ranks)] if ranks > 1 else []
        words = [*launcher, str(self.lbm), "--out", str(out), "--set", f"compute.device={self.device}", *arguments]
        environment = os.environ | ({"LBM_CACHE": str(cache)} if cache else {})
        start = time.monotonic()
        with log.open("w") as stream, subprocess.Popen(words, stdout=stream, stderr=stream, env=environment) as process:
            # lbm writes this file just before its first step.
            while process.poll() is None and not (out / "resume.h5").exists():
                time.sleep(0.005)
            first_step = time.monotonic() - start
        seconds = time.monotonic() - start
        if process.returncode != 0:
            lines = log.read_text().splitlines()
            causes = [line for line in lines if line.startswith("error") or "diverged" in line]
            raise RunError(f"exit {process.returncode}: {' '.join(causes[:1] or lines[-2:])}")
        written = sum(file.stat().st_size for file in out.rglob("*"))
        summary = json.loads((out / "summary.json").read_text())
        return Run(summary, seconds, first_step, written, "compute.device=cpu" in words)

    def run(self, flow: Flow, steps: int, cache: Path | None = None) -> Run:
        file = self.folder / "case.yaml"
        file.write_text(json.dumps(flow.case(self.scale, self.folder) | {"run": {"until": f"{steps} steps"}}))
        overrides = [word for key, value in flow.settings for word in ("--set", f"{key}={value}")]
        return self.command(["--case", str(file), *overrides], flow.ranks, cache)

    def cell_count(self, flow: Flow) -> int:
        return math.prod(flow.scaled(self.scale))

    def expect(self, h100_mlups: float, device: str | None = None) -> float:
        """What a flow that reaches this speed on an H100 may reach here."""
        return h100_mlups * (CPU_CORE_TO_H100 * CORES if (device or self.device) == "cpu" else 1)

    def long_run(self, flow: Flow, expected_mlups: float) -> Run:
        """One that steps for long enough. A shorter one only sizes the next."""
        margin = 1.08
        while True:
            run = self.run(flow, steps_for(margin * self.seconds, expected_mlups, self.cell_count(flow)))
            if run.stepping_seconds >= self.seconds:
                return run
            expected_mlups = run.mlups
            margin *= 1.1

    def speed(self, flow: Flow, expected_mlups: float) -> list[Run]:
        """Long runs, each sized by the one before. Rows share them."""
        runs = self.timed.setdefault(flow, [])
        while len(runs) < self.repeats:
            runs.append(self.long_run(flow, runs[-1].mlups if runs else expected_mlups))
        return runs

    def one_step(self, flow: Flow) -> Run:
        """The median command of one step, with the kernels in the cache."""
        kernels = Flow(flow.build, flow.cells)
        if kernels not in self.started and self.device != "cpu":
            self.started.add(kernels)
            self.run(kernels, 1)
        return sorted((self.run(flow, 1) for _ in range(self.repeats)), key=lambda run: run.seconds)[self.repeats // 2]

    def lbmpy_mlups(self, program: str, threads: int, seconds: float) -> float:
        if self.lbmpy is None:
            raise RunError("this row needs --lbmpy")
        environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "true"}
        words = [str(self.lbmpy / program), str(seconds)]
        return float(subprocess.check_output(words, env=environment))

    def disk_bytes_per_second(self) -> float:
        """Of plain writes that are flushed to the disk, as lbm's are."""
        block, blocks = os.urandom(1 << 22), math.ceil(128 * self.scale**3)
        start = time.monotonic()
        with (self.folder / "plain").open("wb", buffering=0) as file:
            for _ in range(blocks):
                file.write(block)
            os.fsync(file.fileno())
        return blocks * len(block) / (time.monotonic() - start)
