"""Times the large workloads on one rank with two cores: in a team, and behind a computation."""

import os
from collections import defaultdict

import click
from compare import HERE, Toolchain, build, measure, number, spread, write_suite

from halogen_hpc.plan import Unroll

LARGE = {
    "icosahedral_41": ("cells_79", "edges_79"),
    "box_100": ("variables_3",),
    "delaunay_32k_in_8": ("nodes_55",),
    "hexahedra_12": ("components_3",),
}


def row(times):
    def over(one, other):
        return [a / b for a, b in zip(times[one], times[other], strict=True)]

    speeds = [
        over("one", "team"),
        over("master", "team"),
        over("team", "floor"),
        over("one", "region"),
    ]
    hidden = [[1 - share for share in over(f"exposed_{k}", "one")] for k in (1, 3)]
    return [number(times["one"]), *map(spread, speeds + hidden)]


@click.command(help=__doc__)
@click.option("--rounds", default=100, show_default=True)
@click.option("--runs", default=5, show_default=True, help="Launches of each program.")
def main(rounds, runs):
    work = HERE.parent.parent / "build" / "bench-threads"
    toolchain = Toolchain(None, ["-O3", "-march=native", "-fopenmp"])
    os.environ["OMP_PROC_BIND"] = "true"
    suites = ("halo", "many-parts", "gather-scatter")
    paths = {path.stem: path for suite in suites for path in write_suite(suite, work)}
    click.echo(
        "| workload | one thread | team | team against master | team over floor | own region "
        "| hidden behind 1x | hidden behind 3x |\n|---|" + "---:|" * 7
    )
    for name, exchanges in LARGE.items():
        program = build(paths[name], work / name, toolchain, Unroll.AUTO, HERE / "threads/main.c")
        results = defaultdict(lambda: defaultdict(list))
        for _ in range(runs):
            for exchange, way, time in measure(program, toolchain, 1, [str(rounds)], "none"):
                results[exchange][way].append(time)
        for exchange in exchanges:
            click.echo(f"| {name} {exchange} | {' | '.join(row(results[exchange]))} |")


if __name__ == "__main__":
    main()
