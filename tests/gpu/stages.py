"""The stages: time, check and sanitise. Each ends by its deadline, and goes on after a failure."""

import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

from gpu.cases import small_cases, standard_cases
from gpu.commands import Failed, run
from gpu.machine import NCCL, Placement
from gpu.start import Lacking
from gpu.tables import read_results, table

MODES = ("plain", "pipelined", "graph")
BUILD_SHARE = 0.6  # of a stage's time, so that a slow build leaves time to run the others
RUN_SHARE = 0.25  # so that one hang does not use up the stage

# MPI libraries probe pointers with calls that are meant to fail, and halogen checks its own calls.
SANITIZER_OPTIONS = ["--tool=memcheck", "--error-exitcode=1", "--report-api-errors=no"]


class Stage:
    """Each line is printed and saved at once, so a run that is cut off loses nothing."""

    def __init__(self, name, machine, options, start):
        self.name, self.machine, self.options, self.start = name, machine, options, start
        self.deadline = start + options.seconds
        self.passed = self.failed = 0
        card = re.sub(r"[^A-Za-z0-9]+", "-", machine.card).strip("-")
        self.path = options.results / f"{card}.{name}.txt"
        self.path.write_text("")

    def say(self, *lines):
        text = "\n".join(lines)
        print(text, flush=True)
        with self.path.open("a") as file:
            print(text, file=file)

    def elapsed(self):
        return f"[{time.monotonic() - self.start:3.0f} s]"

    def fail(self, label, error):
        self.failed += 1
        self.say(f"{self.elapsed()} {label}: FAILED, {error}{error.details()}")

    def build(self, cases):
        """All are built before any runs, so that no compiler disturbs a timing."""
        deadline, built = self.start + BUILD_SHARE * self.options.seconds, {}
        self.say(f"{self.elapsed()} building {', '.join(case.name for case in cases)}")
        with ThreadPoolExecutor(max(1, len(os.sched_getaffinity(0)) // 4)) as pool:
            jobs = [pool.submit(self.machine.build, case, deadline) for case in cases]
            for case, job in zip(cases, jobs, strict=True):
                try:
                    built[case.name] = job.result()
                    self.say(f"{self.elapsed()} built {case.name}")
                except Failed as error:
                    self.fail(f"building {case.name}", error)
        return built

    def launch(self, label, placement, command, **variables):
        """Gives the output, or None after a failure."""
        deadline = min(self.deadline, time.monotonic() + RUN_SHARE * self.options.seconds)
        variables = placement.variables | variables
        settings = [f"{name}={value}" for name, value in variables.items()]
        command = ["env", *settings, "mpiexec", "-n", placement.ranks, *command]
        try:
            output = run([*command, *self.options.extents], self.machine.environment, deadline)
        except Failed as error:
            self.fail(label, error)
            return None
        self.passed += 1
        self.say(f"{self.elapsed()} {label}: ok")
        return output

    def placements(self):
        """NCCL comes last, since it has most ways to hang."""
        machine = self.machine
        found = machine.on_one_card() + [Placement("two cards", 2)] * (machine.card_count > 1)
        if failure := machine.nccl_failure:
            reasons = re.findall(r".*(?:error|cannot find).*", failure.output)
            self.say(f"NCCL is left out, as it was not found: {[*reasons, failure][0]}")
        elif machine.card_count > 1:
            found.append(Placement("two cards, NCCL", 2, NCCL))
        else:
            self.say("NCCL carries no message here: each of its ranks needs a card of its own.")
            found.append(Placement("one rank, NCCL", 1, NCCL))
        return found


def time_stage(stage):
    options = stage.options
    placements = [one for one in stage.placements() if one.ranks > 1 or not one.is_nccl]
    built = stage.build(options.cases or standard_cases(stage.machine.work))
    for placement in placements:
        ways = {}
        for name, programs in built.items():
            command = [programs.timer, options.rounds, *["--captured"] * placement.can_capture]
            output = stage.launch(f"{name}, {placement.label}", placement, command)
            for way, rows in read_results(output or "").items():
                ways.setdefault(way, {}).update({f"{name} {key}": rows[key] for key in rows})
        for way, rows in ways.items():
            title = f"{stage.machine.card}, {placement.label}, {way}"
            unit = f"microseconds per exchange, median of {options.rounds} rounds"
            stage.say("", f"{title}: {unit}", "", *table(rows), "")


def _run_checks(stage, placements, modes, wrapper=()):
    built = stage.build(stage.options.cases or small_cases())
    for placement in placements:
        for name, programs in built.items():
            where, check = f"{name}, {placement.label}", [*wrapper, programs.check]
            for mode in modes:
                # Only messages are pipelined, and never NCCL's.
                if mode == "pipelined" and placement.can_capture:
                    continue
                stage.launch(f"{where}, {mode}", placement, check, HALOGEN_DEVICE_MODE=mode)
            if placement.can_capture:
                command = [*wrapper, programs.timer, 1, "--captured"]
                stage.launch(f"{where}, in a model's graph", placement, command)
            else:
                stage.launch(f"{where}, over MPI", placement, check, HALOGEN_TRANSPORT="mpi")


def check_stage(stage):
    _run_checks(stage, stage.placements(), MODES)


def sanitise_stage(stage):
    machine = stage.machine
    if machine.vendor.name != "cuda":
        raise Lacking("compute-sanitizer serves only CUDA")
    folders = os.pathsep.join([machine.environment["PATH"], str(machine.prefix / "bin")])
    program = shutil.which("compute-sanitizer", path=folders)
    if not program:
        raise Lacking("compute-sanitizer is neither on PATH nor beside nvcc")
    wrapper = [program, *SANITIZER_OPTIONS]
    try:
        run([*wrapper, machine.probe], machine.environment, stage.deadline)
    except Failed as error:
        raise Lacking(f"compute-sanitizer fails on a trivial kernel{error.details()}") from None
    # One rank runs the local kernels, and two the packs and unpacks.
    _run_checks(stage, machine.on_one_card(), ["plain"], wrapper)


STAGES = {"time": time_stage, "check": check_stage, "sanitise": sanitise_stage}
