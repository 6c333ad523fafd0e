"""Runs lbm, moves its output and opens that in ParaView: pvpython paraview_test.py LBM."""

import math
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from paraview import simple
from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow

LBM = sys.argv[1]
# ParaView starts MPI, whose variables would make lbm take itself for a rank.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("OMPI_", "PMI"))}
DX = 0.5
DT = 0.025  # the default lattice velocity, 0.05, times DX over flow.velocity
ORIGIN = (1, 2, 3)
CELLS = (8, 6, 4)


def case(dimensions, output="", extra=""):
    size = [DX * n for n in CELLS[:dimensions]]
    velocity = ["x/20", "2*y/20", "3*z/20"][:dimensions]
    return f"""
flow: {{reynolds: 10, length: 1, velocity: 1}}
domain: {{origin: {list(ORIGIN[:dimensions])}, size: {size}, resolution: 2}}
initial: {{velocity: {velocity}, pressure: "x - y"}}
run: {{until: 4 steps}}
output: {{{output or "fields: {every: 2 steps}"}}}
{extra}
"""


def centres(dimensions):
    """Of the first and last cell along each axis, as ParaView lists bounds."""
    bounds = [0.0] * 6
    for a in range(dimensions):
        bounds[2 * a : 2 * a + 2] = ORIGIN[a] + DX / 2, ORIGIN[a] + DX * (CELLS[a] - 0.5)
    return bounds


def grid_at(reader, time):
    reader.UpdatePipeline(time)
    data = reader.GetClientSideObject().GetOutputDataObject(0)
    while data.IsA("vtkMultiBlockDataSet"):
        data = data.GetBlock(0)
    return data


def samples(grid, name):
    array = grid.GetPointData().GetArray(name)
    assert array is not None and array.GetNumberOfTuples() == grid.GetNumberOfPoints() > 0, name
    return [(grid.GetPoint(i), array.GetTuple(i)) for i in range(grid.GetNumberOfPoints())]


class OpensInParaView(unittest.TestCase):
    def setUp(self):
        # Readers report most failures only by logging them.
        log = vtkStringOutputWindow()
        self.addCleanup(vtkOutputWindow.SetInstance, vtkOutputWindow.GetInstance())
        vtkOutputWindow.SetInstance(log)
        self.addCleanup(lambda: self.assertEqual(log.GetOutput(), ""))

    def open_run(self, yaml, *flags, index="run.xmf2"):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        (folder / "case.yaml").write_text(yaml)
        command = [LBM, "--case", "case.yaml", "--out", "first", "--set", "compute.device=cpu", *flags]
        run = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        (folder / "first").rename(folder / "moved here")
        reader = simple.OpenDataFile(str(folder / "moved here" / index))
        self.addCleanup(simple.Delete, reader)
        return reader

    def assert_close(self, actual, expected, tolerance=1e-12):
        self.assertLess(math.dist(actual, expected), tolerance, f"{actual} is not {expected}")

    def assert_initial_fields(self, grid):
        for (x, y, z), velocity in samples(grid, "velocity"):
            self.assert_close(velocity, (x / 20, 2 * y / 20, 3 * z / 20), 1e-5)
        for (x, y, _), pressure in samples(grid, "pressure"):
            self.assert_close(pressure, [x - y], 1e-4)

    def test_bounds_spacing_components_and_times(self):
        for dimensions in (2, 3):
            with self.subTest(dimensions=dimensions):
                reader = self.open_run(case(dimensions))
                self.assert_close(list(reader.TimestepValues), (0, 2 * DT, 4 * DT))
                grid = grid_at(reader, 0)
                self.assertEqual(grid.GetDimensions(), (*CELLS[:dimensions], 1)[:3])
                self.assert_close(grid.GetBounds(), centres(dimensions))
                self.assert_close(grid.GetSpacing(), [DX] * 3)
                self.assert_initial_fields(grid)
                first = samples(grid, "velocity")
                self.assertNotEqual(samples(grid_at(reader, reader.TimestepValues[-1]), "velocity"), first)

    def test_flat_regions(self):
        for dimensions, axis in ((3, 0), (3, 1), (3, 2), (2, 0), (2, 1)):
            with self.subTest(dimensions=dimensions, axis=axis):
                bounds = centres(dimensions)
                bounds[2 * axis] = bounds[2 * axis + 1] = bounds[2 * axis] + 2 * DX
                region = f"{{min: {bounds[0::2][:dimensions]}, max: {bounds[1::2][:dimensions]}}}"
                grid = grid_at(self.open_run(case(dimensions, f"fields: {{every: 2 steps, region: {region}}}")), 0)
                self.assert_close(grid.GetBounds(), bounds)
                self.assert_initial_fields(grid)

    def test_fields_that_only_the_last_frame_has(self):
        fields = "fields: {every: 2 steps, what: [velocity, vorticity, q_criterion]}"
        reader = self.open_run(case(3, f"every: 1 steps, average_from: 1 steps, {fields}"))
        for time in reader.TimestepValues:
            grid = grid_at(reader, time)
            self.assertEqual(len(samples(grid, "vorticity")[0][1]), 3)
            self.assertEqual(len(samples(grid, "q_criterion")[0][1]), 1)
        self.assertTrue(any(any(value) for _, value in samples(grid, "mean_velocity")))

    def test_checked_geometry(self):
        body = "bodies: {block: {box: {min: [2, 3, 3.5], max: [3.5, 4, 4.5]}}}"
        reader = self.open_run(case(3, extra=body), "--check", index="geometry.xmf2")
        for (x, y, z), flag in samples(grid_at(reader, 0), "flags"):
            self.assertEqual(flag[0], 2 < x < 3.5 and 3 < y < 4 and 3.5 < z < 4.5)


if __name__ == "__main__":
    signal.alarm(240)  # a crashed ParaView can hang
    # pvpython sends sys.stderr to the log that the tests watch.
    unittest.main(argv=sys.argv[:1], testRunner=unittest.TextTestRunner(sys.__stderr__))
