"""Run by pvpython: ParaView must find the right bounds, times and values in runs whose folders have moved.

Usage: pvpython open_runs.py MILLRACE
"""

import csv
import io
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import sleep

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
    solid = grid.GetCellData().GetArray("solid")
    for cell, row in enumerate(rows):
        if solid is not None and solid.GetValue(cell) == 1:
            continue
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


def fetch(reader, time):
    reader.UpdatePipeline(time)
    return reader.GetClientSideObject().GetOutputDataObject(0)


def run_duct(millrace, folder, *settings):
    words = [word for setting in settings for word in ("--set", setting)]
    subprocess.run([millrace, "run", CASES / "duct.yaml", "--output", folder, "--quiet", *words], check=True)


def check_export(millrace, folder):
    """At rest under gravity, the pressure on a wall and on an isosurface is known."""
    settings = [
        "boundaries={x: wall, y: wall, z: wall}",
        "initial=null",
        "forcing.acceleration=[-2, 0, 0]",
        "bodies.block={type: box, min: [1, 0.25, 0.25], max: [2, 0.75, 0.75]}",
        "solver.tolerance=1e-12",
        "output.slices.cut={z: 0.1, every: 1, precision: double}",
        "output.averages={}",
    ]
    run_duct(millrace, folder, *settings)
    subprocess.run([millrace, "export", folder, "--isosurface", "pressure=2"], check=True)
    check_reader(millrace, simple.OpenDataFile(str(folder / "vtk/fields.pvd")), folder, *RUNS[1][1:])
    for index, frame in (("slices/cut.pvd", "slices/cut/000001.h5"), ("averages.vtr", "averages.h5")):
        check_values(millrace, fetch(simple.OpenDataFile(str(folder / "vtk" / index)), 1.5), folder / frame, 3)

    for index in ("bodies/block.pvd", "isosurfaces/pressure_2.pvd"):
        reader = simple.OpenDataFile(str(folder / "vtk" / index))
        surface = fetch(reader, 1.5)
        expect(close(list(reader.TimestepValues), RUNS[1][2]), f"{index}: times {reader.TimestepValues}")
        pressure = surface.GetPointData().GetArray("pressure")
        levels = [pressure.GetValue(i) + 2 * surface.GetPoint(i)[0] for i in range(surface.GetNumberOfPoints())]
        expect(len(levels) > 20 and max(levels) - min(levels) < 1e-5, f"{index}: the pressure is not hydrostatic")
        expect(abs(levels[0] - 3) < 0.1, f"{index}: the pressure's level is {levels[0]}")


def check_during_a_run(millrace, folder, form, index):
    settings = ["--set", "time={end: 1e9}", "--set", f"output.fields={{every: 20, format: {form}}}"]
    with subprocess.Popen([millrace, "run", CASES / "duct.yaml", "--output", folder, "--quiet", *settings]) as run:
        try:
            while run.poll() is None and len(list(folder.glob("fields/*"))) < 4:
                sleep(0.05)
            reader = simple.OpenDataFile(str(folder / index))
            before = len(reader.TimestepValues)
            sleep(2)
            simple.ReloadFiles(reader)
            times = list(reader.TimestepValues)
            expect(len(times) > before and close(times[:2], [0, 20]), f"{index}: {before} frames, and then {times}")
            expect(fetch(reader, times[-1]).GetCellData().GetArray("velocity").GetRange()[1] > 0, f"{index}: no flow")
        finally:
            run.terminate()


def check_what_moves(millrace, scratch):
    """A body and a heavy particle each move along x at 0.5, from x = 1."""
    ball = "bodies.ball={type: sphere, center: [1, 0.5, 0.5], radius: 0.3, motion: {translate: [t/2, 0, 0]}}"
    dust = "particles.dust={points: [[1, 0.5, 0.5]], response_time: 1e9, velocity: [0.5, 0, 0], every: 0.5}"
    for name, setting, index in (("ball", ball, "fields.moving.xdmf"), ("dust", dust, "particles/dust.xdmf")):
        run_duct(millrace, scratch / name, setting)
        reader = simple.XDMFReader(FileNames=[str(scratch / name / index)])
        expect(close(list(reader.TimestepValues), RUNS[1][2]), f"{index}: times {reader.TimestepValues}")
        for time in RUNS[1][2]:
            low, high = fetch(reader, time).GetBounds()[:2]
            expect(abs((low + high) / 2 - 1 - time / 2) < 1e-3, f"{index}: from {low} to {high} at t = {time}")


def check_surface_means(millrace, folder):
    block = "bodies.block={type: box, min: [1, 0.25, 0.25], max: [2, 0.75, 0.75]}"
    grid = "domain={x: {range: [0, 3], cells: 63}, y: {range: [0, 1], cells: 21}, z: {range: [0, 1], cells: 21}}"
    run_duct(millrace, folder, block, grid, "turbulence.walls=modelled", "output.averages={surfaces: true}")
    surface = fetch(simple.XDMFReader(FileNames=[str(folder / "bodies/block.mean.xdmf")]), 0)
    bounds = surface.GetBounds()
    expect(all(abs(a - b) < 1 / 21 for a, b in zip(bounds, (1, 2, 0.25, 0.75, 0.25, 0.75))), f"means: bounds {bounds}")
    expect(surface.GetCellData().GetArray("y_plus").GetRange()[1] > 0, "means: no y+")
    expect(surface.GetCellData().GetArray("shear").GetNumberOfComponents() == 3, "means: the shear is no vector")


def check_staggered(millrace, folder):
    """A shear flow has the same vorticity on every inner corner, however it is coarsened."""
    case = folder.with_suffix(".yaml")
    case.write_text(
        "domain: {x: {range: [0, 2], cells: 16}, y: {range: [0, 1], cells: 12}}\n"
        "fluid: {viscosity: 1}\n"
        "boundaries: {x: periodic, y_min: wall, y_max: {type: wall, velocity: [3, 0]}}\n"
        "initial: {velocity: [3*y, 0]}\n"
        "time: {end: 0.01}\n"
        "output: {fields: {every: 0.01, write: [velocity, pressure, vorticity], location: faces, coarsen: 2}}\n"
    )
    subprocess.run([millrace, "run", case, "--output", folder, "--quiet"], check=True)
    grid = fetch(simple.OpenDataFile(str(folder / "fields.xdmf")), 0.01)
    expect(grid.GetNumberOfCells() == 8 * 6 and close(grid.GetBounds(), (0, 2, 0, 1, 0, 0)), "staggered: wrong grid")
    vorticity = grid.GetPointData().GetArray("vorticity").GetRange()
    expect(all(abs(value + 3) < 1e-5 for value in vorticity), f"staggered: the vorticity spans {vorticity}")


def check_conduction(millrace, folder):
    """The hottest cell lies in the solid that is heated."""
    block = "bodies.block={type: box, min: [1, 0.25, 0.25], max: [2, 0.75, 0.7]}"
    heat = "scalars.T={conductivity: 0.02, heat_capacity: 1, solids: {block: {conductivity: 0.2, power: 1}}}"
    run_duct(millrace, folder, block, heat, "scalars.T.boundaries.x_min={value: 0}")
    cells = fetch(simple.OpenDataFile(str(folder / "fields.xdmf")), 1.5).GetCellData()
    temperature = cells.GetArray("T")
    hottest = max(range(temperature.GetNumberOfTuples()), key=temperature.GetValue)
    expect(temperature.GetValue(hottest) > 1 and cells.GetArray("solid").GetValue(hottest) == 1, "the block is cold")


def check_ranks(millrace, launcher, folder, alone):
    """Two ranks each write their part of a frame, and ParaView must see one rank's whole."""
    environment = os.environ | {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    command = [launcher, "-n", "2", millrace, "run", CASES / "duct.yaml", "--output", folder, "--device", "cpu"]
    subprocess.run([*command, "--quiet"], check=True, env=environment)
    readers = [simple.OpenDataFile(str(run / "fields.xdmf")) for run in (folder, alone)]
    arrays = [fetch(reader, 1.5).GetCellData().GetArray("velocity") for reader in readers]
    values = [[array.GetValue(i) for i in range(array.GetNumberOfValues())] for array in arrays]
    expect(close(*values) and max(values[0]) > 1, "two ranks' frame is not one rank's")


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
        check_export(millrace, Path(scratch) / "exported")
        check_what_moves(millrace, Path(scratch))
        check_surface_means(millrace, Path(scratch) / "modelled")
        check_staggered(millrace, Path(scratch) / "staggered")
        check_conduction(millrace, Path(scratch) / "conducting")
        if launcher := os.environ.get("MILLRACE_MPIRUN"):
            check_ranks(millrace, launcher, Path(scratch) / "ranks", Path(scratch) / "moved duct")
        for form, index in (("hdf5", "fields.xdmf"), ("vtk", "fields.pvd")):
            check_during_a_run(millrace, Path(scratch) / form, form, index)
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
