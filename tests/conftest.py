import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import pytest

from support import ROOT

pytest.register_assert_rewrite("support.commands", "support.driver")


def pytest_addoption(parser):
    parser.addoption("--refresh-goldens", action="store_true", help="write the goldens again")
    parser.addoption("--soak-rounds", type=int, default=20_000, help="on each host transport")
    parser.addoption("--seeds", type=int, default=10, help="random descriptions of each kind")


def pytest_configure(config):
    """Many tests compile the same runtime, in folders of their own."""
    if not hasattr(config, "workerinput"):
        objects = tempfile.TemporaryDirectory(prefix="objects")
        config.add_cleanup(objects.cleanup)
        os.environ["TEST_OBJECTS"] = objects.name
    if Path("/usr/lib/ccache").is_dir():
        os.environ["PATH"] = f"/usr/lib/ccache:{os.environ['PATH']}"
        os.environ["CCACHE_DIR"] = str(ROOT / "build" / "ccache")
        os.environ["CCACHE_NOHASHDIR"] = os.environ["CCACHE_DEPEND"] = "1"
        os.environ["CCACHE_SLOPPINESS"] = "include_file_ctime,include_file_mtime"


def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        if not shutil.which(marker.args[0]):
            assert not os.environ.get("CI"), f"CI must have {marker.args[0]}"
            pytest.skip(f"{marker.args[0]} is not installed")


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        metafunc.parametrize("seed", range(metafunc.config.getoption("seeds")))
    if "costly_seed" in metafunc.fixturenames:
        metafunc.parametrize("costly_seed", range(metafunc.config.getoption("seeds") // 3 + 1))
    if "pair_seed" in metafunc.fixturenames:
        metafunc.parametrize("pair_seed", range(metafunc.config.getoption("seeds") // 5))


@pytest.fixture(scope="session")
def link():
    """Builds a program from an output folder, with the runtime compiled once for each compiler."""
    from support.commands import runtime_object

    def build(compiler, gen, *sources):
        """With no sources, it builds the check program."""
        shipped = sorted([*gen.glob("*.c"), *gen.glob("check/*.c")])
        generated = [path for path in shipped if not path.name.startswith("halogen")]
        runtime = [path for path in shipped if path not in generated]
        needed = [path for path in runtime if not sources or path.name != "halogen_check.c"]
        objects = [runtime_object(compiler, gen, path) for path in needed]
        program = gen.parent / "program"
        includes = [f"-I{gen}", f"-I{gen}/check"]
        compiler(*includes, *generated, *sources, *objects, "-lm", "-o", program)
        return program

    return build


@pytest.fixture(scope="session")
def scenarios(tmp_path_factory, link):
    """Gives the program of all scenarios in tests/c/, for a compiler."""
    from support.commands import generate

    @cache
    def build(compiler):
        gen = generate(tmp_path_factory.mktemp("ring"), ROOT / "tests" / "c" / "ring.yaml")
        return link(compiler, gen, *ROOT.glob("tests/c/scenario*.c"))

    return build


@pytest.fixture(scope="session")
def ring(tmp_path_factory):
    """Gives the program of the scenarios on device arrays, for a back end."""
    from support.devices import build_ring

    return cache(lambda backend: build_ring(tmp_path_factory.mktemp(backend), backend))
