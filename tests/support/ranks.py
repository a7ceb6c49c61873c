"""Tests of the Python interface, whose bodies run on every rank of a job of their own."""

import os
import sys
from importlib import import_module
from pathlib import Path

import pytest

from support import ROOT
from support.commands import mpiexec


def python_variables(**more):
    """All jobs of a test run share a cache, so the runtime is compiled once."""
    return {
        "HALOGEN_CACHE": str(Path(os.environ["TEST_OBJECTS"]) / "python"),
        "CFLAGS": "-O0",
        "PYTHONPATH": os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), f"{ROOT}/tests"])),
    } | more


def python(ranks, *arguments, **options):
    """Under `-m mpi4py`, an exception on one rank ends them all."""
    command = [sys.executable, "-m", "mpi4py", *arguments]
    return mpiexec(ranks, *command, **python_variables(**options))


def on_ranks(*counts, fixture=None, **variables):
    """The body takes the communicator, and runs in an empty folder. A `fixture` gives more
    variables."""

    def decorate(body):
        @pytest.mark.parametrize("ranks", counts)
        def test(ranks, tmp_path, request):
            more = request.getfixturevalue(fixture) if fixture else {}
            name = body.__module__, body.__name__
            done = python(ranks, "-m", __name__, *name, cwd=tmp_path, **variables, **more)
            assert done.stdout.count("passed") == ranks

        test.body = body
        return test

    return decorate


if __name__ == "__main__":
    from mpi4py import MPI

    getattr(import_module(sys.argv[1]), sys.argv[2]).body(MPI.COMM_WORLD)
    print("passed")
