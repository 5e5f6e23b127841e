#!/usr/bin/env python3
"""Compares a run of configs/channel.yaml with the profiles of Moser, Kim & Mansour (1999).

Usage: compare_channel.py RUN_FOLDER chan180.means chan180.reystress
"""

import sys
from pathlib import Path

import numpy as np

BULK_REYNOLDS = 2793
FRICTION_REYNOLDS = 178.12


def main(folder: Path, means_file: Path, stresses_file: Path) -> None:
    profile = np.genfromtxt(folder / "profile.csv", delimiter=",", names=True)
    half = len(profile) // 2
    distance = 1 + profile["y"][:half]
    mean, variance = ((profile[name] + profile[name][::-1])[:half] / 2 for name in ("u", "uu"))
    friction = np.sqrt(mean[0] / distance[0] / BULK_REYNOLDS)
    reynolds = friction * BULK_REYNOLDS

    means = np.loadtxt(means_file)
    errors = mean / friction / np.interp(distance * reynolds, means[:, 1], means[:, 2]) - 1
    worst = np.abs(errors).argmax()
    peak = np.sqrt(variance.max()) / friction
    reference_peak = np.sqrt(np.loadtxt(stresses_file)[:, 2].max())
    print(f"Re_tau   {reynolds:.1f} ({reynolds / FRICTION_REYNOLDS - 1:+.2%})")
    print(f"mean U+  at worst {errors[worst]:+.2%}, at y+ = {distance[worst] * reynolds:.0f}")
    print(f"peak u'+ {peak:.3f} ({peak / reference_peak - 1:+.2%})")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
