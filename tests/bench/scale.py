"""Times the command `halogen` on large METIS graphs, from the files to the output folder.

The graph is a doubly periodic mesh of hexagons, with its cells numbered at random, so that no two
links are alike and no list is a run. Its part file has patches with uneven borders.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

STEPS = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)]


def write_mesh(folder, side, parts):
    """Writes graph.info and graph.part, for side x side cells."""
    number = np.random.default_rng(0).permutation(side * side).reshape(side, side)
    by_number = np.argsort(number.ravel())
    around = [np.roll(number, step, (0, 1)).ravel()[by_number] + 1 for step in STEPS]
    header = f"{side * side} {3 * side * side}"
    np.savetxt(folder / "graph.info", np.column_stack(around), "%d", header=header, comments="")

    rows = max(d for d in range(1, math.isqrt(parts) + 1) if parts % d == 0)
    columns = parts // rows
    i, j = np.indices((side, side))
    row = (i + 2.5 * np.sin(0.37 * j)) % side * rows // side % rows
    column = (j + 2.5 * np.sin(0.29 * i)) % side * columns // side % columns
    np.savetxt(folder / "graph.part", (row * columns + column).ravel()[by_number], "%d")


def write_description(folder, splitting, halo):
    description = {
        "format": 1,
        "name": "large",
        "mesh": {"kind": "graph", "file": "graph.info", "halo": halo, **splitting},
        "fields": {
            "h": {"location": "cell", "levels": 55, "order": ["level", "point", "component"]}
        },
        "exchanges": {"step": {"fields": {"h": "cell_halo"}}},
    }
    (folder / "mesh.yaml").write_text(json.dumps(description))


def measure(folder):
    """Wall seconds, processor seconds, peak bytes and bytes written, into a new folder."""
    with tempfile.TemporaryDirectory(dir=folder) as output:
        start = time.perf_counter()
        command = [sys.executable, "-m", "halogen_hpc", folder / "mesh.yaml", "-o", output]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        wall = time.perf_counter() - start
        if status:
            sys.exit("halogen failed")
        written = sum(path.stat().st_size for path in Path(output).rglob("*") if path.is_file())
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, written


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--parts", type=int, default=1024, help="for each million cells")
    parser.add_argument("--halo", type=int, default=3)
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    options = parser.parse_args()

    print("| cells | parts | split by | wall s | CPU s | peak MB | output MB |")
    print("|---:|---:|---|---:|---:|---:|---:|")
    for cells in options.cells:
        side, parts = round(math.sqrt(cells)), max(round(options.parts * cells / 1e6), 1)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # In a process of its own, since a child's peak memory starts at its parent's.
            with multiprocessing.Pool(1) as pool:
                pool.apply(write_mesh, (folder, side, parts))
            splittings = {"a part file": {"partition": "graph.part"}, "METIS": {"parts": parts}}
            for label, splitting in splittings.items():
                write_description(folder, splitting, options.halo)
                runs = [measure(folder) for _ in range(options.runs)]
                wall, cpu, peak, written = map(statistics.median, zip(*runs, strict=True))
                print(
                    f"| {side * side:,} | {parts:,} | {label} | {wall:.1f} | {cpu:.1f} "
                    f"| {peak / 1e6:.0f} | {written / 1e6:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
