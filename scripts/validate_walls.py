#!/usr/bin/env python3
"""Runs the cases with modelled walls, and prints the table of docs/validation.md.

It takes about five minutes on an H200, and needs h5py. The runs stay in the output folder.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
Values: TypeAlias = NDArray[np.float64]
Row = tuple[str, float, float]  # what, the value, and the reference

RE_TAU_2000 = ("parameters.nu=2.3e-5", "parameters.u_tau=0.0458794")
HEAT = ("scalars.T={diffusivity: 1/Re/0.71, source: 0.01, initial: 1, boundaries: {pipe: {value: 0}}}",)


@dataclass
class Run:
    folder: Path
    arguments: argparse.Namespace

    def column(self, name: str, start: float) -> Values:
        history = np.genfromtxt(self.folder / "history.csv", delimiter=",", names=True, deletechars="")
        return np.array(history[name][history["time"] >= start], dtype=float)

    def summary(self, body: str, column: str, entry: str = "mean") -> float:
        return float(json.loads((self.folder / "summary.json").read_text())["bodies"][body][column][entry])

    def averages(self, name: str) -> Values:
        with h5py.File(self.folder / "averages.h5") as file:
            return np.array(file[name], dtype=float)

    def centres(self, axis: str) -> Values:
        faces = self.averages(f"grid/{axis}")
        return (faces[1:] + faces[:-1]) / 2


@dataclass
class Case:
    name: str
    file: str | Path
    measure: Callable[[Run], Iterator[Row]]
    settings: tuple[str, ...] = ()
    shifted_body: str = ""  # it runs again on the same grid, with that body half a cell away along x and y


def channel(u_tau: float, cosine: float = 1) -> Callable[[Run], Iterator[Row]]:
    def measure(run: Run) -> Iterator[Row]:
        yield "wall stress", cosine * run.column("forcing.x", 100).mean(), u_tau**2

    return measure


def pipe(friction: float, nusselt: float = 0, reynolds: float = 0) -> Callable[[Run], Iterator[Row]]:
    def measure(run: Run) -> Iterator[Row]:
        if not nusselt:
            yield "friction factor", 2 * run.column("forcing.x", 50).mean(), friction
            return
        u = run.averages("fields/velocity")[..., 0]
        bulk = (u * run.averages("fields/T") + run.averages("fields/T.u")).sum() / u.sum()
        yield "Nusselt number", -run.column("T.flux.pipe", 50).mean() * 0.71 * reynolds / bulk, nusselt

    return measure


def square_cylinder(run: Run) -> Iterator[Row]:
    yield "drag", run.summary("bar", "cd"), 2.18
    yield "Strouhal number", run.summary("bar", "cl", "frequency"), 0.132
    yield "rms lift", run.summary("bar", "cl", "spread"), 1.71


def drag(body: str, reference: float) -> Callable[[Run], Iterator[Row]]:
    def measure(run: Run) -> Iterator[Row]:
        yield f"drag (± {run.summary(body, 'cd', 'uncertainty'):.3f})", run.summary(body, "cd"), reference

    return measure


def boundary_layer(run: Run) -> Iterator[Row]:
    """Of the worst height from 5 to 150 m, at the fetch's end over its start."""
    heights = run.centres("z")
    within = (heights > 5) & (heights < 150)
    speed = run.averages("fields/velocity")[within, 0, :, 0]
    intensity = np.sqrt(sum(run.averages(f"fields/{name}")[within, 0] for name in ("uu", "vv", "ww"))) / speed
    for what, values in ("mean speed", speed), ("intensity", intensity):
        ratios = values[:, int(0.9 * values.shape[1])] / values[:, 0]
        yield f"{what} at 900 m over that at the inflow", ratios[np.abs(ratios - 1).argmax()], 1


def tall_building(run: Run) -> Iterator[Row]:
    """A hit is within 25% of the measured speed, or within 5% of the wind at the roof."""
    if run.arguments.aij is None:
        return
    with run.arguments.aij.open(encoding="utf-8-sig") as stream:
        points = np.array([row[1:7] for row in csv.reader(stream)][1:], dtype=float)
    velocity, centres = run.averages("fields/velocity"), [run.centres(axis) for axis in "zyx"]
    hits = 0
    for point in points:
        near = velocity
        for place, line in zip(point[2::-1], centres, strict=True):
            low, share = divmod(float(np.interp(place, line, np.arange(len(line)))), 1)
            near = (1 - share) * near[int(low)] + share * near[int(low) + 1]
        measured = float(np.linalg.norm(point[3:]))
        hits += bool(abs(np.linalg.norm(near) - measured) <= max(0.25 * measured, 0.05 * 4.491))
    yield "hit rate of the mean speed", hits / len(points), 0.66


def orifice(reference: float) -> Callable[[Run], Iterator[Row]]:
    def measure(run: Run) -> Iterator[Row]:
        friction = 8 * 0.018  # of the pipe between the two planes
        yield "loss coefficient", 2 * (run.column("before", 6) - run.column("behind", 6)).mean() - friction, reference

    return measure


def list_cases(meshes: Path) -> Iterator[Case]:
    tilted = "tests/walls/tilted_channel.yaml"
    for name, u_tau, settings in ("2000", 0.0458794, RE_TAU_2000), ("5200", 0.0414872, ()):
        yield Case(f"channel, Re_τ {name}", "configs/channel_modelled.yaml", channel(u_tau), settings)
        yield Case(f"immersed channel, Re_τ {name}", tilted, channel(u_tau), (*settings, "parameters.rise=0"))
        yield Case(f"tilted channel, Re_τ {name}", tilted, channel(u_tau, 6.25 / np.hypot(6.25, 2.5)), settings)
    for reynolds, smooth, rough, nusselt in ("1e5", 0.0180, 0.0313, 180), ("1e6", 0.0116, 0.0305, 1146):
        flow = (f"parameters.Re={reynolds}",)
        yield Case(f"smooth pipe, Re {reynolds}", "configs/pipe.yaml", pipe(smooth), flow)
        yield Case(f"rough pipe, Re {reynolds}", "configs/pipe.yaml", pipe(rough), (*flow, "parameters.sand=0.005"))
        heated = pipe(smooth, nusselt, float(reynolds))
        yield Case(f"heated pipe, Re {reynolds}", "configs/pipe.yaml", heated, (*flow, *HEAT, "time.end=70"))
    for ratio, reference in (0.5, 29.8), (0.6, 11.3), (0.7, 4.34):
        yield Case(
            f"orifice, ratio {ratio}", "tests/walls/orifice.yaml", orifice(reference), (f"parameters.beta={ratio}",)
        )
    yield Case("square cylinder", "configs/square_cylinder.yaml", square_cylinder)
    for slant, reference in (0, 0.250), (25, 0.285), (35, 0.260):
        mesh = meshes / f"ahmed_{slant}.stl"
        subprocess.run([sys.executable, ROOT / "scripts/make_ahmed.py", mesh, f"--slant={slant}"], check=True)
        car = (f"bodies.car.file={mesh}", "output.averages=null")
        yield Case(f"Ahmed body, {slant}°", "configs/ahmed.yaml", drag("car", reference), car, "car")
    yield Case("rough boundary layer", "tests/walls/boundary_layer.yaml", boundary_layer)
    yield Case("tall building", "tests/walls/tall_building.yaml", tall_building)
    for reynolds, reference in ("1e4", 0.394), ("1e5", 0.425), ("1e6", 0.141):  # by Morrison's correlation
        ball = (f"parameters.Re={reynolds}",)
        yield Case(f"sphere, Re {reynolds}", "tests/walls/ball.yaml", drag("ball", reference), ball)


def run_case(case: Case, arguments: argparse.Namespace) -> str:
    """Returns its rows of the table."""
    folder = arguments.output / "_".join(case.name.replace(",", "").split())
    settings = [*case.settings, "output.fields.write=[]", "output.picture=false", *arguments.set]
    command = [arguments.millrace, "run", ROOT / case.file, "--output", folder, "--overwrite", "--quiet"]
    result = subprocess.run([*command, *(f"--set={item}" for item in settings)], stderr=subprocess.PIPE, text=True)
    if result.returncode != 0:
        return f"| {case.name} | failed: {result.stderr.strip()} | | | |\n"
    rows = "".join(
        f"| {case.name} | {what} | {value:.4g} | {reference:.4g} | {value / reference - 1:+.1%} |\n"
        for what, value, reference in case.measure(Run(folder, arguments))
    )
    if not case.shifted_body:
        return rows
    as_run = folder.resolve() / "case.yaml"
    half = float(re.findall(r"spacing: ([^,}\s]+)", as_run.read_text())[0]) / 2
    shift = f"bodies.{case.shifted_body}.translate=[{half}, {half}, 0]"
    return rows + run_case(Case(f"{case.name}, shifted", as_run, case.measure, (shift,)), arguments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millrace", default=ROOT / "build" / "millrace")
    parser.add_argument("--output", type=Path, default=Path("out/walls"))
    parser.add_argument("--aij", type=Path, help="the measurements of AIJ case A: a number, x, y, z, U, V and W a row")
    parser.add_argument("--only", action="append", help="take the cases whose names hold this")
    parser.add_argument("--set", action="append", default=[], help="for each case")
    parser.add_argument("--jobs", type=int, default=2, help="runs at a time; one sets up while another steps")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    cases = [c for c in list_cases(arguments.output.resolve()) if any(p in c.name for p in arguments.only or [""])]
    print("| Case | Measure | Value | Reference | Error |\n|---|---|---|---|---|")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for rows in pool.map(lambda case: run_case(case, arguments), cases):
            print(rows, end="", flush=True)


if __name__ == "__main__":
    main()
