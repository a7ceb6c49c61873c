import os
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import jinja2
import pytest

from support import ROOT

pytest.register_assert_rewrite("support.commands", "support.driver")


def pytest_addoption(parser):
    parser.addoption("--refresh-goldens", action="store_true", help="write the goldens again")
    parser.addoption("--soak-rounds", type=int, default=20_000, help="on each host transport")
    parser.addoption("--seeds", type=int, default=10, help="random descriptions of each kind")


def make_mpi_light(folder):
    # Most of the start of a small MPI program is hwloc's search for devices.
    os.environ |= {"HWLOC_PLUGINS_PATH": os.devnull, "HWLOC_COMPONENTS": "-linuxio,-x86"}
    source, library = ROOT / "tests" / "c" / "yielding.c", folder / "yielding.so"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    os.environ |= {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def compile_templates_once():
    compile_template, compiled = jinja2.Environment.compile, {}

    def remember(environment, *arguments):
        if arguments not in compiled:
            compiled[arguments] = compile_template(environment, *arguments)
        return compiled[arguments]

    jinja2.Environment.compile = remember


def pytest_configure(config):
    """Many tests compile the same runtime and templates, and start the same programs."""
    if not hasattr(config, "workerinput"):
        objects = tempfile.TemporaryDirectory(prefix="objects")
        config.add_cleanup(objects.cleanup)
        os.environ["TEST_OBJECTS"] = os.environ["PYTHONPYCACHEPREFIX"] = objects.name
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        make_mpi_light(Path(objects.name))
    compile_templates_once()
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
    """Builds a program from an output folder, and compiles no text twice in the same way."""
    from support.commands import model_object, runtime_object

    def build(compiler, gen, *arguments):
        """Takes sources and flags. With none, it builds the check program."""
        sources = [one for one in arguments if isinstance(one, Path)]
        flags = [one for one in arguments if one not in sources]
        shipped = sorted([*gen.glob("*.c"), *gen.glob("check/*.c")])
        generated = [path for path in shipped if not path.name.startswith("halogen")]
        runtime = [path for path in shipped if path not in generated]
        needed = [path for path in runtime if not sources or path.name != "halogen_check.c"]
        objects = [model_object(compiler, gen, path, *flags) for path in [*generated, *sources]]
        objects += [runtime_object(compiler, gen, path) for path in needed]
        compiler(*flags, *objects, "-lm", "-o", gen.parent / "program")
        return gen.parent / "program"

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
