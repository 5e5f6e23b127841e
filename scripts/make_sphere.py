#!/usr/bin/env python3
"""Writes a sphere of unit diameter as a binary STL: an octahedron whose faces are divided and pushed outwards."""

import argparse
import itertools
import math
import struct
from collections.abc import Iterator
from pathlib import Path

Point = tuple[float, ...]


def octant(signs: tuple[int, ...], divisions: int) -> Iterator[list[Point]]:
    def vertex(i: int, j: int) -> Point:
        weights = [math.sin(math.pi / 2 * k / divisions) for k in (i, j, divisions - i - j)]  # evens the sizes out
        return tuple(0.5 * sign * weight / math.hypot(*weights) for sign, weight in zip(signs, weights, strict=True))

    for i in range(divisions):
        for j in range(divisions - i):
            triangles = [[vertex(i, j), vertex(i + 1, j), vertex(i, j + 1)]]
            if i + j < divisions - 1:
                triangles.append([vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)])
            yield from (corners if math.prod(signs) > 0 else corners[::-1] for corners in triangles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--divisions", type=int, default=24, help="of each edge; there are 8 times its square triangles"
    )
    arguments = parser.parse_args()
    with arguments.file.open("wb") as stream:
        stream.write(struct.pack("<80sI", b"sphere of unit diameter", 8 * arguments.divisions**2))
        for signs in itertools.product((1, -1), repeat=3):
            for corners in octant(signs, arguments.divisions):
                middle = [sum(values) for values in zip(*corners, strict=True)]
                normal = [value / math.hypot(*middle) for value in middle]
                stream.write(struct.pack("<12fH", *normal, *itertools.chain(*corners), 0))


if __name__ == "__main__":
    main()
