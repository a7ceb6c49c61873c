"""Generates and compiles production-sized descriptions, each also at a tenth of its size, and times
one rank's planning for a large map."""

import compileall
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from scale import write_description, write_mesh

ROOT = Path(__file__).resolve().parent.parent.parent
HALOGEN = [sys.executable, "-m", "halogen_hpc", "mesh.yaml", "-o", "gen"]


def describe(folder, mesh, fields, exchanges):
    exchanges = {name: {"fields": members} for name, members in exchanges.items()}
    description = {"format": 1, "name": "large", "mesh": mesh, "fields": fields}
    (folder / "mesh.yaml").write_text(json.dumps(description | {"exchanges": exchanges}))


def saturn(folder, nbp, split):
    cells, edges = ({"location": at, "levels": 96} for at in ("cell", "edge"))
    fields = {
        "ps": {"location": "cell"},
        "theta": cells,
        "mass": cells,
        "q": cells | {"components": "ntracers"},
        "u": edges | {"vector": True},
        "qu": edges,
        "qv": {"location": "vertex", "levels": 96},
    }
    exchanges = {
        "state": {"ps": "i1", "theta": "i1", "mass": "i1", "u": "e1"},
        "shared": {"theta": "i0", "u": "e0"},
        "tracers": {"q": "i1"},
        "fluxes": {"qu": "e1"},
        "vorticity": {"qv": "z1"},
    }
    describe(folder, {"kind": "icosahedral", "nbp": nbp, "split": split}, fields, exchanges)


def cartesian(folder, split):
    size = [64 * parts for parts in split]
    mesh = {"kind": "cartesian", "size": size, "split": split, "halo": 2, "periodic": True}
    fields = {name: {"location": "cell", "levels": 60} for name in "hq"}
    describe(folder, mesh, fields, {"state": dict.fromkeys(fields, "cell_halo")})


def cube(folder, side, split):
    mesh = {"kind": "cartesian", "size": [side] * 3, "split": [split] * 3, "periodic": True}
    describe(folder, mesh, {"h": {"location": "cell"}}, {"state": {"h": "cell_halo"}})


def globe(folder, nbp):
    fields = {"h": {"location": "cell"}, "u": {"location": "edge", "vector": True}}
    describe(folder, {"kind": "icosahedral", "nbp": nbp}, fields, {"state": {"h": "i1", "u": "e1"}})


def irregular(folder, side, parts):
    write_mesh(folder, side, parts)
    write_description(folder, {"partition": "graph.part"}, halo=5)


CASES = {
    "small": (cartesian, [2, 2]),
    "Saturn, a tenth": (saturn, 51, [3, 3]),
    "Saturn": (saturn, 160, [12, 8]),
    "1,000 Cartesian domains": (cartesian, [40, 25]),
    "10,000 Cartesian domains": (cartesian, [100, 100]),
    "cube, a tenth": (cube, 476, 4),
    "cube of 1024³ in 512 domains": (cube, 1024, 8),
    "nbp 649, a tenth": (globe, 649),
    "nbp 1000": (globe, 1000),
    "nbp 2049": (globe, 2049),
    "irregular, a tenth": (irregular, 600, 1000),
    "irregular": (irregular, 1900, 10_000),
}


def measure(command, folder):
    """Wall seconds, and the megabytes of the largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def time_case(name, folder):
    write, *arguments = CASES[name]
    # In a process of its own, since a child's peak memory starts at its parent's.
    with multiprocessing.Pool(1) as pool:
        pool.apply(write, (folder, *arguments))
    runs = [measure(HALOGEN, folder) for _ in range(9 if name == "small" else 1)]
    generating = [statistics.median(column) for column in zip(*runs, strict=True)]
    compiling = measure(["ninja", "-j2", "-C", "gen"], folder)
    cells = [
        f"{seconds:.2f} s | {megabytes:.0f} MB" for seconds, megabytes in (generating, compiling)
    ]
    click.echo(f"| {name} | {' | '.join(cells)} |")


def time_planning(folder):
    gen = folder / "planning"
    subprocess.run([*HALOGEN[:3], ROOT / "examples/heat/mesh.yaml", "-o", gen], check=True)
    sources = [gen / "halogen_core.c", ROOT / "tests" / "bench" / "planning" / "main.c"]
    subprocess.run(["mpicc", "-O2", f"-I{gen}", *sources, "-lm"], cwd=folder, check=True)
    click.echo("\n| ranks | map, ms | routes, ms | map, bytes | routes, bytes |\n|" + "---:|" * 5)
    for side in (100, 317):
        figures = subprocess.check_output([folder / "a.out", str(side)], text=True).split()
        click.echo(f"| {side * side:,} | {' | '.join(figures)} |")


@click.command(help=__doc__)
@click.option("--case", "cases", multiple=True, type=click.Choice([*CASES, "planning"]))
def main(cases):
    compileall.compile_dir(ROOT / "generator", quiet=1)  # as pip does when it installs
    click.echo(
        "| case | generation | its memory | compilation | largest process |\n|---|" + "---:|" * 4
    )
    for name in cases or [*CASES, "planning"]:
        with tempfile.TemporaryDirectory() as folder:
            if name == "planning":
                time_planning(Path(folder))
            else:
                time_case(name, Path(folder))


if __name__ == "__main__":
    main()
