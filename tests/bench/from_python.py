"""Times the standard halo exchanges from Python, against NumPy and mpi4py."""

import os
import shutil
import subprocess
import sys
from collections import defaultdict
from statistics import geometric_mean

import click
from compare import HERE, Toolchain, measure, number, spread, table, write_suite

ROOT = HERE.parent.parent
FLAGS = ["-O3", "-march=native"]
PEERS = ("indexed", "sliced")


def build(description, clock):
    """Gives the arguments of the contest."""
    built, expanded = description.with_suffix(""), description.with_suffix(".expanded")
    wraps = "-Wl,--wrap=halogen_group_start,--wrap=halogen_group_wait"
    variables = {"CFLAGS": " ".join(FLAGS), "LDFLAGS": f"{wraps} {clock}"}
    variables["HALOGEN_CACHE"] = str(description.parent / "cache")
    halogen = [sys.executable, "-m", "halogen_hpc"]
    subprocess.run(
        [*halogen, "build-python", description, "-o", built], env=os.environ | variables, check=True
    )
    expanded.write_bytes(subprocess.check_output([*halogen, "expand", description]))
    return ["-m", "mpi4py", HERE / "python" / "contest.py", built, expanded]


@click.command(help=__doc__)
@click.option("--rounds", default=200, show_default=True)
@click.option("--runs", default=7, show_default=True, help="Launches of each program.")
def main(rounds, runs):
    work = ROOT / "build" / "bench-python"
    shutil.rmtree(work, ignore_errors=True)  # the cache would not see a change of clock.c
    descriptions = list(write_suite("halo", work))
    source, clock = HERE / "python" / "clock.c", work / "clock.o"
    include = f"-I{ROOT}/runtime/include"
    subprocess.run(["mpicc", *FLAGS, "-fPIC", include, "-c", source, "-o", clock], check=True)
    contests = {path.stem: [*build(path, clock), str(rounds)] for path in descriptions}
    results = defaultdict(lambda: defaultdict(list))
    for _ in range(runs):
        for mesh, arguments in contests.items():
            for exchange, who, time in measure(sys.executable, Toolchain(None, []), 2, arguments):
                results[f"{mesh} {exchange}"][who].append(time)
    rows, ratios = {}, []
    for name, times in results.items():
        each_run = zip(times["halogen"], *(times[peer] for peer in PEERS), strict=True)
        ratios.append([min(peers) / own for own, *peers in each_run])
        rows[name] = [number(times[who]) for who in (*PEERS, "halogen")]
        rows[name] += [spread(ratios[-1]), number(times["added-in-a-row"]), number(times["added"])]
    means = list(map(geometric_mean, zip(*ratios, strict=True)))
    rows["geometric mean"] = ["", "", "", spread(means), "", ""]
    table([*PEERS, "halogen", "ratio", "added, in a row", "added, after a rewrite"], rows)


if __name__ == "__main__":
    main()
