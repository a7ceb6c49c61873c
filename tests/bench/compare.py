"""Builds and runs the benchmark, and prints each workload's times and ratios."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

import click
from chart import chart
from workloads import SUITES, halo_exchanges, unstructured, with_rounded_twins

from halogen_hpc import pipeline
from halogen_hpc.errors import InputError
from halogen_hpc.plan import Unroll
from halogen_hpc.render import Build

HERE = Path(__file__).resolve().parent
SETTINGS = ("default", "direct+shared", "mpi", "chunks", "rma")
OURS = (*SETTINGS, "run-time", "tuned+tuning", "mpi-tuned+tuning")
LARGE_MICROSECONDS = 10
# What makes MPICH go through the network stack, on one machine.
OVER_TCP = {"MPIR_CVAR_NOLOCAL": "1", "UCX_TLS": "tcp,self", "UCX_NET_DEVICES": "lo"}
TCP_SECONDS = 90
AS_ANY_USER = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
FOLDER = click.Path(exists=True, resolve_path=True, path_type=Path)
BOUNDS = ("floor", "floor+shm", "floor+MPI")
PEERS = ("tables", "PetscSF", "datatypes")


@dataclass(frozen=True)
class Toolchain:
    """One compiler, one set of flags and one MPI for every contender."""

    petsc: Path | None
    flags: list[str]
    mpi: Path | None = None  # the folder that it is installed in, unless it is the system's
    settings: dict[str, str] = field(default_factory=dict)

    def compile_command(self):
        if not self.mpi:
            return ["mpicc", *self.flags]
        flags = [*self.flags, *["-DWITH_PETSC"] * bool(self.petsc), f"-I{self.mpi}/include"]
        return [os.environ.get("CC", "cc"), *flags]

    def libraries(self):
        if not self.mpi:
            return ["-lm"]
        folder = [f"-L{self.mpi}/lib", f"-Wl,-rpath,{self.mpi}/lib"]
        return [*folder, *["-lpetsc"] * bool(self.petsc), "-lmpi", "-lm"]

    def mpiexec(self):
        return str(self.mpi / "bin" / "mpiexec") if self.mpi else "mpiexec"


def build(description, folder, toolchain, unroll, main=HERE / "main.c"):
    pipeline.generate(description, folder, unroll, Build())
    sources = [*folder.glob("*.c"), *folder.glob("check/*_reference.c"), *HERE.glob("*.c")]
    sources[sources.index(HERE / "main.c")] = main
    if not toolchain.petsc:
        sources.remove(HERE / "peer_petsc.c")
    command = [*toolchain.compile_command(), f"-I{folder}", f"-I{folder}/check", f"-I{HERE}"]
    objects = [folder / f"{number}.o" for number in range(len(sources))]
    cache = ["ccache"] * bool(shutil.which("ccache"))

    def compile_one(source, target):
        subprocess.run([*cache, *command, "-c", source, "-o", target], check=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_one, sources, objects))
    subprocess.run(
        [*command, *objects, *toolchain.libraries(), "-o", folder / "contest"], check=True
    )
    return folder / "contest"


def launch(command, environment):
    """Over UCX's TCP, MPI_Finalize and PetscSF's set-up now and then never return."""
    patience = TCP_SECONDS if "UCX_TLS" in environment else None
    for _ in range(3):
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as job:
            try:
                output = job.communicate(timeout=patience)[0]
            except subprocess.TimeoutExpired:
                job.terminate()
                click.echo(f"bench: a run over TCP did not end in {patience} s", err=True)
                continue
        if job.returncode == 0:
            return output
        break
    raise subprocess.CalledProcessError(job.returncode, command)


def measure(program, toolchain, ranks, arguments, binding="core", settings=None):
    """Yields the exchange, the contender and its microseconds."""
    environment = {key: value for key, value in os.environ.items() if key != "HALOGEN_TRANSPORT"}
    environment |= {"MPIEXEC_TIMEOUT": "1800"} | toolchain.settings | (settings or {})
    command = [toolchain.mpiexec(), "--bind-to", binding, "-n", str(ranks), program, *arguments]
    for line in launch(command, environment).splitlines():
        if line.startswith("result "):
            _, exchange, contender, microseconds = line.split()
            yield exchange, contender, float(microseconds)


def head(name):
    """Without the mark of its contest."""
    return name.partition("+")[0] if name in OURS else name


def beside(ours, other):
    """The name of a contender in the same contest as ours."""
    return other + "".join(ours.partition("+")[1:]) * (ours in OURS)


def ratios(times, ours):
    """For each run, the best peer's time over ours in that same run."""
    if ours not in times:
        return []
    peers = [times[beside(ours, peer)] for peer in PEERS if beside(ours, peer) in times]
    return [min(others) / own for own, *others in zip(times[ours], *peers, strict=True) if others]


def ratio_row(times):
    row = {head(name): ratios(times, name) for name in OURS}
    if row["default"]:
        best = max(SETTINGS, key=lambda name: statistics.median(ratios(times, name) or [0]))
        over_floor = [a / b for a, b in zip(times[best], times[beside(best, "floor")], strict=True)]
        is_large = statistics.median(times[best]) > LARGE_MICROSECONDS
        row |= {"best": ratios(times, best), "best over floor": over_floor * is_large}
        row |= {name: ratios(times, name) for name in BOUNDS[1:]}
    return row


def report(results):
    """Prints a table of times and one of ratios, and returns the ratios."""
    names = [
        n
        for n in (*PEERS, *OURS, *BOUNDS, "barrier", "further", "megabytes")
        if any(n in t for t in results.values())
    ]
    heads = list(map(head, names))
    table(heads, {key: [number(t.get(name)) for name in names] for key, t in results.items()})
    rows = {workload: ratio_row(times) for workload, times in results.items()}
    columns = list(dict.fromkeys(key for row in rows.values() for key in row if row[key]))
    rows["geometric mean"] = {
        key: [statistics.geometric_mean(run) for run in zip(*filter(None, column), strict=True)]
        for key in columns
        for column in [[row.get(key) for row in rows.values()]]
    }
    table(
        columns, {name: [spread(row.get(key, [])) for key in columns] for name, row in rows.items()}
    )
    report_updates({key: times for key, times in results.items() if "update+updates" in times})
    report_grids({key: times for key, times in results.items() if "grid+grids" in times})
    return rows


def report_updates(results):
    """An update against the same declared exchange, in the same run."""
    rows = {}
    for workload, times in results.items():
        pairs = list(zip(times["update+updates"], times["default+updates"], strict=True))
        more = statistics.median(1000 * (update - declared) for update, declared in pairs)
        rows[workload] = [spread([update / declared for update, declared in pairs]), f"{more:.0f}"]
    if rows:
        table(["update's time over default's", "nanoseconds more"], rows)


def report_grids(results):
    """A grid from a builder against the same one compiled in, in the same run."""

    def over_default(times, name):
        pairs = zip(times[name], times[f"default+{name.partition('+')[2]}"], strict=True)
        return spread([built / compiled for built, compiled in pairs])

    names = ("grid+grids", "grid-update+grid-updates")
    rows = {
        workload: [number(times["default+grids"]), *(over_default(times, name) for name in names)]
        for workload, times in results.items()
    }
    if rows:
        table(["default", "grid's time over default's", "by an update"], rows)


def table(columns, rows):
    click.echo(f"| workload | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for workload, cells in rows.items():
        click.echo(f"| {workload} | {' | '.join(cells)} |")
    click.echo()


def number(values):
    if not values:
        return "-"
    median = statistics.median(values)
    return f"{median:.0f}" if median >= 100 else f"{median:#.3g}"


def spread(values):
    if len(values) < 2:
        return number(values)
    return f"{statistics.median(values):.2f} ({min(values):.2f}-{max(values):.2f})"


def compete(programs, toolchain, ranks, runs, arguments):
    results = defaultdict(lambda: defaultdict(list))
    for _ in range(runs):
        for name, program in programs.items():
            for exchange, who, time in measure(program, toolchain, ranks, arguments):
                results[f"{name} {exchange}"][who].append(time)
    return report(results)


def save(description, folder):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{description['name']}.json"
    path.write_text(json.dumps(description | {"updates": {}}))
    return path


def write_suite(name, folder):
    return (save(description, folder) for description in SUITES[name]())


def compare_updates(work, toolchain, ranks, runs, rounds):
    """Eight fields in one call and in eight, and a hundred shapes in one group and in a hundred."""
    small, large = unstructured(parts=ranks)
    cases = {
        "microseconds for 8 fields, over TCP": (small, "calls", OVER_TCP),
        "microseconds for 8 fields, on a node": (small, "calls", {}),
        "megabytes for 100 shapes, on a node": (large, "memory", {}),
    }
    rows = {}
    for title, (description, case, settings) in cases.items():
        path = save(description, work)
        program = build(path, work / "updates", toolchain, Unroll.AUTO, HERE / "updates" / "main.c")
        figures = defaultdict(list)
        for _ in range(runs):
            for name, way, figure in measure(
                program, toolchain, ranks, [str(rounds)], settings=settings
            ):
                figures[name, way].append(figure)
        apart, joined = figures[case, "apart"], figures[case, "joined"]
        gains = [one / other for one, other in zip(apart, joined, strict=True)]
        rows[title] = [number(apart), number(joined), spread(gains)]
    table(["apart", "joined", "ratio"], rows)


def compare_wires(work, toolchain, ranks, runs, rounds):
    times = defaultdict(lambda: defaultdict(list))
    for description in map(with_rounded_twins, halo_exchanges()):
        if not description["exchanges"]:
            continue
        path = work / "wire.json"
        work.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(description))
        program = build(path, work / "wire", toolchain, Unroll.AUTO, HERE / "wire" / "main.c")
        for _ in range(runs):
            for exchange, way, time in measure(program, toolchain, ranks, [str(rounds)]):
                times[f"{description['name']} {exchange}"][way].append(time)
    gains = {
        name: [full / rounded for full, rounded in zip(both["full"], both["rounded"], strict=True)]
        for name, both in times.items()
    }
    rows = {name: [*map(number, times[name].values()), spread(gains[name])] for name in times}
    means = list(map(statistics.geometric_mean, zip(*gains.values(), strict=True)))
    table(
        ["mpi", "with wire: float32", "ratio"], rows | {"geometric mean": ["", "", spread(means)]}
    )


@click.command()
@click.argument("descriptions", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--suite",
    "suites",
    multiple=True,
    type=click.Choice([*SUITES, "updates", "tcp", "wire", "set-up"]),
)
@click.option("--petsc", type=FOLDER)
@click.option("--no-petsc", is_flag=True, help="Use mpicc, and leave PetscSF out.")
@click.option("--openmpi", type=FOLDER, help="Use the Open MPI there, and leave PetscSF out.")
@click.option("--ranks", default=2, show_default=True)
@click.option("--rounds", default=300, show_default=True)
@click.option("--runs", default=3, show_default=True, help="Launches of each program.")
@click.option("--cflags", default="-O3 -march=native", show_default=True)
@click.option("--unroll", default="auto", type=click.Choice([mode.value for mode in Unroll]))
@click.option("--extent", "extents", multiple=True, metavar="NAME=VALUE")
@click.option("--plot", type=Path, help="Draw the first table of ratios, and that of tcp, as SVG.")
@click.option("--work", default=HERE.parent.parent / "build" / "bench", type=Path)
def main(
    descriptions,
    suites,
    petsc,
    no_petsc,
    openmpi,
    ranks,
    rounds,
    runs,
    cflags,
    unroll,
    extents,
    plot,
    work,
):
    """Time halogen and its peers on DESCRIPTIONS, or on the standard suites."""
    no_petsc = no_petsc or bool(openmpi)
    if not petsc and not no_petsc:
        raise click.UsageError(
            "give --petsc PREFIX, a folder with PETSc and its MPI, or --no-petsc"
        )
    petsc = None if no_petsc else petsc
    toolchain = Toolchain(petsc, shlex.split(cflags), petsc or openmpi, AS_ANY_USER)
    over_tcp = replace(toolchain, settings=OVER_TCP)
    standard = [*SUITES, "updates", *["tcp", "wire", "set-up"] * (not no_petsc)]
    suites = suites or ([] if descriptions else ["halo"] if openmpi else standard)
    if no_petsc and "set-up" in suites:
        raise click.UsageError("the suite set-up needs PETSc")
    if openmpi and {"tcp", "wire"} & {*suites}:
        raise click.UsageError("tcp and wire need MPICH: Open MPI would still share its windows")
    click.echo(
        f"Microseconds per exchange on {ranks} ranks, with {cflags}. A ratio is the best peer's "
        f"time over halogen's: the median of {runs} runs, and their range.\n"
    )

    def run_all(paths, where):
        programs = {
            path.stem: build(path, work / path.stem, toolchain, Unroll(unroll)) for path in paths
        }
        return compete(programs, where, ranks, runs, [str(rounds), *extents])

    groups = [descriptions] if descriptions else []
    groups += [list(write_suite(name, work)) for name in suites if name in SUITES]
    on_node = [run_all(paths, toolchain) for paths in groups]
    on_tcp = run_all(descriptions or write_suite("halo", work), over_tcp) if "tcp" in suites else {}
    if plot and on_node:
        plot.write_text(chart({"node": on_node[0], "tcp": on_tcp}))
    if "updates" in suites:
        compare_updates(work, toolchain, ranks, runs, rounds)
    if "wire" in suites:
        compare_wires(work, over_tcp, ranks, runs, rounds)
    if "set-up" in suites:
        here = HERE / "set_up"
        program = build(
            here / "mesh.yaml", work / "set_up", toolchain, Unroll.AUTO, here / "main.c"
        )
        compete({"set-up": program}, toolchain, ranks, runs, ["9"])


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(error.report())
    except subprocess.CalledProcessError as error:
        sys.exit(f"bench: error: {error.cmd[0]} failed with status {error.returncode}")
