#!/usr/bin/env python3
"""Times the Python package: a call of `step`, an action of the cylinder environment, and a sweep to a dataset.

It needs the package, Gymnasium and h5py, and the command `millrace` on the PATH.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np

import millrace_cfd as mr
from millrace_cfd.envs import JetCylinders

KOLMOGOROV = Path(__file__).resolve().parents[1] / "configs/kolmogorov.yaml"


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""

    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def time_calls(device: str) -> None:
    count = 1000
    case = mr.example("kolmogorov")
    case["time.end"] = 1e9
    case["output"] = None
    sim = mr.Simulation(case, device)

    def step_singly() -> None:
        for _ in range(count):
            sim.step()

    together = seconds(lambda: sim.step(count), 5) / count
    apart = seconds(step_singly, 5) / count
    print(
        f"a step of 256 x 256: {1e6 * together:.1f} us, and {1e6 * (apart - together):.1f} us more in a call of its own"
    )


def time_actions(device: str, members: int) -> None:
    envs = JetCylinders(members, device=device)
    envs.reset(seed=1)
    random = np.random.default_rng(1)
    each = seconds(lambda: envs.step(random.uniform(-1, 1, (members, 1)).astype(np.float32)), 40)
    print(f"an action in a batch of {members}: {1e3 * each / members:.2f} ms a member")


def sweep(device: str, members: int, folder: Path, fields: str) -> float:
    settings = ["time={dt: 0.002, max_steps: 2000}", f"output={{fields: {fields}}}"]
    command = ["millrace", "sweep", str(KOLMOGOROV), f"--vary=parameters.seed=1..{members}", f"--output={folder}"]
    command += [f"--device={device}", "--quiet", *(f"--set={setting}" for setting in settings)]
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))


def time_dataset(device: str, members: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        whole = sweep(device, members, Path(scratch, "frames"), "{every: 0.1, coarsen: 4, write: [velocity]}")
        bare = sweep(device, members, Path(scratch, "bare"), "{write: []}")
        with h5py.File(Path(scratch, "frames/dataset.h5")) as data:
            u = data["fields/velocity"]
            random = np.random.default_rng(1)
            read = seconds(lambda: u[random.integers(u.shape[0]), random.integers(u.shape[1])], 1000)
            print(
                f"a dataset of {u.shape}: {whole:.1f} s; {bare:.1f} s without frames; {1e6 * read:.0f} us to read one"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--members", type=int, default=1000, help="of the dataset")
    options = parser.parse_args()
    time_calls(options.device)
    for members in 1, 64:
        time_actions(options.device, members)
    time_dataset(options.device, options.members)


if __name__ == "__main__":
    main()
