"""The card, the libraries that the machine has, and the programs that are built for them."""

import hashlib
import importlib.metadata
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from gpu.cases import Case
from gpu.commands import Failed, run
from gpu.start import ROOT, Lacking

TESTS = ROOT / "tests"
SOURCES = [f"gpu/{path.name}" for path in sorted(TESTS.glob("gpu/*.c"))]
SOURCES += ["gpu/vendor.cu", "gpu/table_kernel.cu", "bench/problem.c", "bench/generated.c"]
PROBED = Case("probe", ROOT / "examples" / "heat" / "mesh.yaml")
NCCL = {"HALOGEN_TRANSPORT": "nccl"}


@dataclass(frozen=True)
class Vendor:
    name: str
    compiler: str  # in capitals it names a variable, and with FLAGS after it, another
    flags: str
    visible: str  # the variable that lists the cards that a process sees


VENDORS = {
    "cuda": Vendor("cuda", "nvcc", "-O3 -arch=native", "CUDA_VISIBLE_DEVICES"),
    "hip": Vendor("hip", "hipcc", "-O3", "HIP_VISIBLE_DEVICES"),
}

DEFAULTS = {
    "CFLAGS": "-O2",
    "HIP_PLATFORM": "amd",  # hipcc would hand over to nvcc where it finds one
    # A container's only user is often root.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "NCCL_DEBUG": "WARN",
}


@dataclass(frozen=True)
class Programs:
    check: Path
    timer: Path


@dataclass(frozen=True)
class Placement:
    label: str
    ranks: int
    variables: dict = field(default_factory=dict)

    @property
    def is_nccl(self):
        return NCCL.items() <= self.variables.items()

    @property
    def can_capture(self):
        return self.ranks == 1 or self.is_nccl


def nccl_of_python():
    """The variables for each NCCL that came with a package such as PyTorch."""
    for package in importlib.metadata.distributions():
        if (package.name or "").replace("_", "-").startswith("nvidia-nccl-"):
            home = Path(package.locate_file("nvidia/nccl"))
            # It has no libnccl.so for -lnccl to find.
            libraries = f"{home}/lib/libnccl.so.2 -Wl,-rpath,{home}/lib"
            yield {"NCCL_HOME": str(home), "NCCL_LIBS": libraries}


class Machine:
    """halogen's kernels and their rivals get the same compiler and flags."""

    def __init__(self, vendor, work, deadline):
        self.vendor, self.work, self.with_nccl = vendor, work, False
        variable = vendor.compiler.upper()
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HALOGEN_")}
        self.environment = DEFAULTS | {f"{variable}FLAGS": vendor.flags} | inherited
        self.compiler = shlex.split(self.environment.get(variable) or vendor.compiler)
        self.flags = self.environment[f"{variable}FLAGS"]
        if not shutil.which(self.compiler[0]):
            raise Lacking(f"{self.compiler[0]} was not found; put it on PATH, or set {variable}")
        self.prefix = Path(shutil.which(self.compiler[0])).resolve().parent.parent
        if vendor.name == "hip":
            self.environment.setdefault("LD_RUN_PATH", str(self.prefix / "lib"))
            self.environment.setdefault("HIP_LIBS", f"-L{self.prefix}/lib -lamdhip64 -lstdc++")
        self.card, self.card_count = "", 0
        self._find_card(deadline)
        self.nccl_failure = self._find_nccl(deadline)

    def _find_card(self, deadline):
        try:
            self.probe = self._make(PROBED, ["probe"], deadline) / "probe"
        except Failed as error:
            raise Lacking(f"a first program does not build: {error}{error.details()}") from None
        try:
            output = run([self.probe], self.environment, deadline)
        except Failed as error:
            reason = error.output.strip() or error
            raise Lacking(f"there is no GPU that {self.vendor.name} can use: {reason}") from None
        facts = dict(line.split(": ", 1) for line in output.splitlines() if ": " in line)
        self.card, self.card_count = facts["card"], int(facts["cards"])

    def _find_nccl(self, deadline):
        """Later builds have it, if it was found. Otherwise this gives the last failure."""
        environment, self.with_nccl = self.environment, True
        for variables in [{}, *(nccl_of_python() if self.vendor.name == "cuda" else ())]:
            self.environment = environment | variables
            try:
                folder = self._make(PROBED, ["probe_nccl"], deadline)
                run([folder / "probe_nccl"], self.environment, deadline)
                return None
            except Failed as error:
                failure = error
        self.environment, self.with_nccl = environment, False
        return failure

    def describe(self, deadline):
        yield f"card: {self.card}" + f", the first of {self.card_count}" * (self.card_count > 1)
        questions = {
            "driver": ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"],
            "compiler": [*self.compiler, "--version"],
            "MPI": ["mpiexec", "--version"],
            "commit": ["git", "-C", ROOT, "describe", "--always", "--dirty"],
        }
        for label, command in questions.items():
            try:
                lines = run(command, self.environment, deadline).splitlines()
            except Failed:
                continue
            telling = [line for line in lines if "release" in line or "ersion" in line]
            yield f"{label}: {' '.join([*telling, *lines, ''][0].split())}"
        yield f"flags: {self.flags}"

    def on_one_card(self):
        first = {self.vendor.visible: self.environment.get(self.vendor.visible, "0").split(",")[0]}
        return [Placement("one rank", 1, first), Placement("two ranks on one card", 2, first)]

    def _folder(self, case):
        """Ninja notices no change of a variable, so each setting has a folder of its own."""
        names = ("CC", "FLAGS", "LIBS", "_HOME")
        settings = sorted(item for item in self.environment.items() if item[0].endswith(names))
        found = [shutil.which(program) for program in ("mpicc", self.compiler[0])]
        key = repr([settings, found, self.card, self.with_nccl, case]).encode()
        return self.work / f"{case.name}-{hashlib.sha256(key).hexdigest()[:8]}"

    def _make(self, case, targets, deadline):
        folder, vendor = self._folder(case), self.vendor.name
        options = ["--backend", vendor, "--unroll", case.unroll]
        options += ["--transport", "nccl"] * self.with_nccl
        halogen = [sys.executable, "-m", "halogen_hpc"]
        run([*halogen, case.path, "-o", folder, *options], self.environment, deadline)
        [targets_file] = folder.glob("*.halogen.cmake")
        name = targets_file.name.split(".")[0]
        template = jinja2.Template(
            (TESTS / "gpu" / "programs.ninja.j2").read_text(),
            trim_blocks=True,
            keep_trailing_newline=True,
            undefined=jinja2.StrictUndefined,
        )
        text = template.render(name=name, vendor=vendor, with_nccl=self.with_nccl, sources=SOURCES)
        (folder / "programs.ninja").write_text(text)
        (folder / "sources").unlink(missing_ok=True)
        (folder / "sources").symlink_to(TESTS)
        run(["ninja", "-C", folder, "-f", "programs.ninja", *targets], self.environment, deadline)
        return folder

    def build(self, case, deadline):
        folder = self._make(case, ["check_program", "timer"], deadline)
        [check] = folder.glob(f"*_{self.vendor.name}_check")
        return Programs(check, folder / "timer")
