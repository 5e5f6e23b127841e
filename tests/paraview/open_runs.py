"""Run by pvpython: ParaView must find the right bounds, times and values in runs whose folders have moved.

Usage: pvpython open_runs.py MILLRACE
"""

import csv
import io
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from paraview import simple

CASES = Path(__file__).resolve().parent.parent / "regression"
RUNS = [
    ("pressure_channel", (-1, 1, 2, 6, 0, 0), [0, 1, 2]),
    ("duct", (0, 3, 0, 1, 0, 1), [0, 0.5, 1, 1.5]),
]


def expect(holds, message):
    if not holds:
        sys.exit(f"FAILED: {message}")


def close(first, second):
    return len(first) == len(second) and all(math.isclose(a, b, abs_tol=1e-9) for a, b in zip(first, second))


def centre(grid, cell):
    bounds = [0.0] * 6
    grid.GetCellBounds(cell, bounds)
    return [(bounds[2 * d] + bounds[2 * d + 1]) / 2 for d in range(3)]


def check_values(millrace, grid, frame, dimensions):
    """At the cell centres as ParaView places them, `millrace sample` must give ParaView's values."""
    points = frame.with_suffix(".csv")
    cells = range(grid.GetNumberOfCells())
    points.write_text("".join(",".join(map(repr, centre(grid, cell)[:dimensions])) + "\n" for cell in cells))
    table = subprocess.run([millrace, "sample", frame, "--points", points], check=True, capture_output=True, text=True)
    velocity, pressure = (grid.GetCellData().GetArray(name) for name in ("velocity", "pressure"))
    rows = list(csv.DictReader(io.StringIO(table.stdout)))
    expect(len(rows) == len(cells) > 50, f"{frame}: {len(rows)} rows for {len(cells)} cells")
    for cell, row in enumerate(rows):
        seen = [*velocity.GetTuple3(cell), pressure.GetValue(cell)]
        expect(close(seen, [float(row.get(name, 0)) for name in "uvwp"]), f"{frame}, cell {cell}: {seen} is not {row}")


def check_reader(millrace, reader, folder, bounds, times):
    reader.UpdatePipelineInformation()
    expect(close(list(reader.TimestepValues), times), f"{folder}: times {reader.TimestepValues}")
    for number, time in enumerate(times):
        reader.UpdatePipeline(time)
        grid = reader.GetClientSideObject().GetOutputDataObject(0)
        expect(close(grid.GetBounds(), bounds), f"{folder}: bounds {grid.GetBounds()}")
        check_values(millrace, grid, folder / "fields" / f"{number:06}.h5", 3 if bounds[5] > bounds[4] else 2)


def check_surface(millrace, folder, case, body, bounds, cell_size):
    """A short run with one box in it."""
    settings = ["--set", f"bodies.block={{type: box, {body}}}", "--set", "time={max_steps: 1}"]
    subprocess.run([millrace, "run", CASES / f"{case}.yaml", "--output", folder, *settings], check=True)
    reader = simple.OpenDataFile(str(folder / "bodies" / "block.xdmf"))
    reader.UpdatePipeline()
    surface = reader.GetClientSideObject().GetOutputDataObject(0)
    expect(close(surface.GetBounds(), bounds), f"{folder}: the surface spans {surface.GetBounds()}")
    expect(surface.GetCell(0).GetNumberOfPoints() == cell_size, f"{folder}: the surface has the wrong kind of cells")
    frames = simple.OpenDataFile(str(folder / "fields.xdmf"))
    frames.UpdatePipeline()
    expect(frames.CellData["solid"].GetRange() == (0, 1), f"{folder}: the frames have no solid")


def check_statistics(millrace, folder):
    """Slices and averages are one cell thick."""
    watchers = ["output.slices.cut={z: 0.25, every: 1, precision: double}", "output.averages={over: [y]}"]
    settings = [word for setting in watchers for word in ("--set", setting)]
    subprocess.run([millrace, "run", CASES / "duct.yaml", "--output", folder, "--quiet", *settings], check=True)
    for index, frame, count in (("slices/cut.xdmf", "slices/cut/000001.h5", 2), ("averages.xdmf", "averages.h5", 1)):
        reader = simple.OpenDataFile(str(folder / index))
        reader.UpdatePipeline(1.5)
        expect(count == 1 or len(reader.TimestepValues) == count, f"{index}: times {reader.TimestepValues}")
        check_values(millrace, reader.GetClientSideObject().GetOutputDataObject(0), folder / frame, 3)
    expect(reader.CellData["uu"].GetRange()[1] > 0, "the averages have no stress")


def main():
    millrace = sys.argv[1]
    with tempfile.TemporaryDirectory() as scratch:
        for name, bounds, times in RUNS:
            written = Path(scratch) / name
            subprocess.run([millrace, "run", CASES / f"{name}.yaml", "--output", written, "--quiet"], check=True)
            folder = written.rename(Path(scratch) / f"moved {name}")
            index = str(folder / "fields.xdmf")
            for reader in (simple.OpenDataFile(index), simple.XDMFReader(FileNames=[index])):
                check_reader(millrace, reader, folder, bounds, times)
        check_statistics(millrace, Path(scratch) / "watched")
        check_surface(
            millrace, Path(scratch) / "flat", "pressure_channel", "min: [0, 3], max: [0.5, 4]", (0, 0.5, 3, 4, 0, 0), 2
        )
        check_surface(
            millrace,
            Path(scratch) / "deep",
            "duct",
            "min: [1, 0, 0], max: [1.5, 0.5, 0.4]",
            (1, 1.5, 0, 0.5, 0, 0.4),
            3,
        )
    print("ParaView read every run")


main()
