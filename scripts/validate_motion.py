#!/usr/bin/env python3
"""Runs the cases with moving bodies, and prints the table of docs/motion.md. The runs stay in the output folder."""

import argparse
import csv
import math
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
History = list[dict[str, float]]
Row = tuple[str, float, float]  # what, the value, and the reference


@dataclass
class Case:
    name: str
    file: str
    parameters: dict[str, float]
    measure: Callable[[History], list[Row]]
    settings: tuple[str, ...] = ()


def morison(history: History) -> list[Row]:
    """From the fundamental of the force over the last period, which is 5."""
    omega = 2 * math.pi / 5
    last = [row for row in history if row["time"] - row["dt"] / 2 > history[-1]["time"] - 5]

    def part(wave: Callable[[float], float]) -> float:
        return 2 / 5 * sum(row["pin.fx"] * wave(omega * (row["time"] - row["dt"] / 2)) * row["dt"] for row in last)

    return [("Cd", 3 * math.pi / 4 * part(math.cos), 2.09), ("Ci", -4 / math.pi / omega * part(math.sin), 1.45)]


def greatest(what: str, column: str, start: float, reference: float) -> Callable[[History], list[Row]]:
    return lambda history: [(what, max(abs(row[column]) for row in history if row["time"] >= start), reference)]


def power_number(history: History) -> list[Row]:
    """Once the baffles have caught the swirl."""
    last = [row for row in history if row["time"] >= 10]
    return [("power number", sum(row["turbine.power"] for row in last) / len(last), 5.41)]


def list_cases() -> Iterator[Case]:
    yield Case("oscillating cylinder", "tests/motion/oscillating_cylinder.yaml", {}, morison)
    for speed, amplitude in enumerate((0.071, 0.562, 0.523, 0.451, 0.371, 0.070), start=3):
        measure = greatest("amplitude", "riser.y", 100, amplitude)
        yield Case(f"vibrating cylinder, Ur {speed}", "configs/vibrating_cylinder.yaml", {"Ur": speed}, measure)
    for reynolds, oil, viscosity, fastest in (
        (1.5, 970, 0.373, 0.0363),
        (4.1, 965, 0.212, 0.0571),
        (11.6, 962, 0.113, 0.0869),
        (31.9, 960, 0.058, 0.1226),
    ):
        measure = greatest("greatest speed", "ball.vz", 0, fastest)
        fluid = {"oil": oil, "mu": viscosity, "fastest": fastest}
        yield Case(f"settling sphere, Re {reynolds}", "tests/motion/settling_sphere.yaml", fluid, measure)
    no_dye = ("scalars=null", "output.monitors=null", "time.end=20")
    yield Case("stirred tank", "configs/stirred_tank.yaml", {"N": 96, "growth": 1.1}, power_number, no_dye)


def run_case(case: Case, arguments: argparse.Namespace) -> str:
    """Returns its rows of the table."""
    folder = arguments.output / "_".join(case.name.replace(",", "").split())
    settings = [
        *(f"parameters.{name}={value}" for name, value in case.parameters.items()),
        *case.settings,
        *arguments.set,
    ]
    command = [arguments.millrace, "run", ROOT / case.file, "--output", folder, "--overwrite", "--quiet"]
    subprocess.run([*command, *(f"--set={item}" for item in settings)], check=True)
    with (folder / "history.csv").open() as stream:
        history = [{name: float(value) for name, value in row.items()} for row in csv.DictReader(stream)]
    return "".join(
        f"| {case.name} | {what} | {value:.4g} | {reference:.4g} |\n"
        for what, value, reference in case.measure(history)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millrace", default=ROOT / "build" / "millrace")
    parser.add_argument("--output", type=Path, default=Path("out/motion"))
    parser.add_argument("--only", action="append", help="take the cases whose names hold this")
    parser.add_argument("--set", action="append", default=[], help="for each case")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    arguments = parser.parse_args()
    cases = [case for case in list_cases() if any(part in case.name for part in arguments.only or [""])]
    print("| Case | Measure | Value | Reference |\n|---|---|---|---|")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for rows in pool.map(lambda case: run_case(case, arguments), cases):
            print(rows, end="", flush=True)


if __name__ == "__main__":
    main()
