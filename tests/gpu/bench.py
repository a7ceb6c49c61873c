"""Checks the CUDA or HIP back end on a real GPU, then times it and prints the ratios."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import click

from halogen_hpc import pipeline
from halogen_hpc.errors import InputError
from halogen_hpc.plan import Unroll
from halogen_hpc.render import Build

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.append(str(HERE.parent / "bench"))

import workloads  # noqa: E402

C_SOURCES = sorted(HERE.glob("*.c"))
C_SOURCES += [HERE.parent / "bench" / name for name in ("problem.c", "generated.c")]
DEVICE_SOURCES = [HERE / "vendor.cu", HERE / "table_kernel.cu"]
MODES = ("plain", "pipelined", "graph")
TABLES_GOAL, COPY_GOAL = 1.5, 0.8
LARGE = "large_level_fastest"

# MPI libraries probe pointers with calls that are meant to fail, and halogen checks its own calls.
SANITIZER = ["compute-sanitizer", "--error-exitcode=1", "--report-api-errors=no"]


class Unavailable(click.ClickException):
    exit_code = 2


@dataclass(frozen=True)
class Vendor:
    name: str
    variable: str  # names the compiler; with FLAGS after it, its flags
    default_flags: str
    defines: tuple[str, ...]

    def compiler(self):
        return shlex.split(os.environ.get(self.variable, self.variable.lower()))

    def flags(self):
        return os.environ.get(f"{self.variable}FLAGS", self.default_flags)

    def environment(self):
        """halogen's kernels and their rivals get the same flags."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HALOGEN_")}
        # hipcc would hand over to nvcc where it finds one.
        defaults = {"MPIEXEC_TIMEOUT": "1800", "HIP_PLATFORM": "amd"}
        return defaults | inherited | {f"{self.variable}FLAGS": self.flags()}

    def run(self, *command, **variables):
        environment = self.environment() | variables
        words = list(map(str, command))
        done = subprocess.run(words, env=environment, capture_output=True, text=True, check=True)
        return done.stdout

    def compile(self, *arguments):
        includes = [f"-I{ROOT}/runtime/{folder}" for folder in (".", "include", "abi", "device")]
        self.run(*self.compiler(), "-std=c++17", *self.defines, *includes, *arguments)

    def libraries(self):
        if given := os.environ.get(f"{self.name.upper()}_LIBS"):
            return shlex.split(given)
        prefix = Path(shutil.which(self.compiler()[0])).resolve().parent.parent
        if self.name == "hip":
            return [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lamdhip64"]
        return [f"-L{prefix}/lib64", f"-L{prefix}/lib", "-lcudart_static", "-ldl", "-lrt"]


VENDORS = {
    "cuda": Vendor("cuda", "NVCC", "-O3 -arch=native", ()),
    "hip": Vendor("hip", "HIPCC", "-O3", ("-DHALOGEN_HIP",)),
}


def find_card(vendor, work):
    compiler = vendor.compiler()[0]
    if not shutil.which(compiler):
        raise Unavailable(f"{compiler} was not found; install it, or set {vendor.variable}")
    vendor.compile(HERE / "probe.cu", "-o", work / "probe")
    try:
        return vendor.run(work / "probe").strip()
    except subprocess.CalledProcessError as error:
        reason = (error.stdout + error.stderr).strip()
        raise Unavailable(f"there is no GPU that {vendor.name} can use: {reason}") from None


def large_workload():
    """About 270 MB of halo, five times an H100's cache, in columns of 1 KB."""
    field = {"location": "node", "levels": 128, "components": 40, "order": workloads.LEVEL_FASTEST}
    mesh = workloads.triangulated(8192, parts=8, rings=6, aspect=1)
    return workloads.description(LARGE, mesh, {"tracers_40": ("halo", field)})


def standard_descriptions():
    for suite in workloads.SUITES.values():
        yield from suite()
    yield large_workload()


def compile_rivals(vendor, work):
    objects = [work / f"{source.stem}.o" for source in DEVICE_SOURCES]
    for source, target in zip(DEVICE_SOURCES, objects, strict=True):
        vendor.compile(*shlex.split(vendor.flags()), "-c", source, "-o", target)
    return objects


def build(vendor, description, gen, rivals):
    """Gives the check program and the timing program."""
    pipeline.generate(description, gen, Unroll("auto"), Build(backends=(vendor.name,)))
    vendor.run("ninja", "-C", gen)
    [library] = gen.glob(f"lib*_{vendor.name}.a")
    [check] = gen.glob(f"*_{vendor.name}_check")
    vendor.run(
        *shlex.split(os.environ.get("MPICC", "mpicc")),
        *["-std=c11", "-O2", "-pthread", "-DHALOGEN_CHECK_DEVICE", f"-I{gen}", f"-I{gen}/check"],
        *[*C_SOURCES, *gen.glob("check/*_reference.c"), *rivals, library],
        *[*vendor.libraries(), "-lstdc++", "-lm", "-o", gen / "bench"],
    )
    return check, gen / "bench"


def run_checks(vendor, program, wrapper, extents):
    for ranks in (1, 2):
        for mode in MODES:
            click.echo(f"{program.name} on {ranks} rank{'s' * (ranks > 1)}, {mode}: ", nl=False)
            command = ["mpiexec", "-n", ranks, *wrapper, program, *extents]
            vendor.run(*command, HALOGEN_DEVICE_MODE=mode)
            click.echo("ok")


def read_results(output):
    """For each exchange, its bytes and each contender's microseconds."""
    results = {}
    for line in output.splitlines():
        if line.startswith("result "):
            _, exchange, size, contender, microseconds = line.split()
            results.setdefault(exchange, {"bytes": int(size)})[contender] = float(microseconds)
    return results


def report(results):
    yield "| workload | MB | halogen | tables | launches | copy | over tables | of copy speed |"
    yield "|---|" + "---:|" * 7
    for workload, row in results.items():
        ours = row["halogen"]
        if "copy" not in row:
            yield f"| {workload} | - | {ours:.1f} | - | - | - | - | - |"
            continue
        yield (
            f"| {workload} | {row['bytes'] / 1e6:.2f} | {ours:.1f} | {row['tables']:.1f} "
            f"| {row['launches']:.1f} | {row['copy']:.1f} "
            f"| {row['tables'] / ours:.2f}x | {row['copy'] / ours:.0%} |"
        )
    yield (
        f"\nThe goals on an H100 are {TABLES_GOAL}x the tables' speed, and {COPY_GOAL:.0%} of the "
        f"copy's on {LARGE}. Reductions have no rival here."
    )


@click.command()
@click.argument("descriptions", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--vendor", default="cuda", show_default=True, type=click.Choice(list(VENDORS)))
@click.option("--no-sanitizer", is_flag=True, help="Run CUDA's checks without compute-sanitizer.")
@click.option("--rounds", default=30, show_default=True, type=click.IntRange(min=1))
@click.option("--extent", "extents", multiple=True, metavar="NAME=VALUE")
@click.option("--work", default=ROOT / "build" / "gpu", type=Path)
def main(descriptions, vendor, no_sanitizer, rounds, extents, work):
    """Check and time halogen on a GPU, on DESCRIPTIONS or on the standard workloads.

    NVCC, NVCCFLAGS and CUDA_LIBS, or HIPCC, HIPCCFLAGS and HIP_LIBS, override the defaults."""
    vendor = VENDORS[vendor]
    work = work.resolve() / vendor.name
    work.mkdir(parents=True, exist_ok=True)
    card = find_card(vendor, work)
    click.echo(f"GPU: {card}")
    wrapper = SANITIZER if vendor.name == "cuda" and not no_sanitizer else []
    if wrapper and not shutil.which(wrapper[0]):
        raise Unavailable(f"{wrapper[0]} was not found; install it, or pass --no-sanitizer")

    paths = list(descriptions)
    for description in [] if paths else standard_descriptions():
        paths.append(work / f"{description['name']}.json")
        paths[-1].write_text(json.dumps(description))
    rivals = compile_rivals(vendor, work)
    results = {}
    for number, path in enumerate(paths):
        check, timer = build(vendor, path, work / f"{number}_{path.stem}", rivals)
        run_checks(vendor, check, wrapper, extents)
        output = vendor.run("mpiexec", "-n", 1, timer, rounds, *extents)
        name = check.name.removesuffix(f"_{vendor.name}_check")
        results |= {f"{name} {exchange}": row for exchange, row in read_results(output).items()}
    click.echo(f"\nMicroseconds per exchange on one rank of {card}, median of {rounds} rounds.\n")
    click.echo("\n".join(report(results)))


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(error.report())
    except subprocess.CalledProcessError as error:
        command = shlex.join(error.cmd)
        sys.exit(f"\n{error.stdout}{error.stderr}error: status {error.returncode} from {command}")
