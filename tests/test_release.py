"""What worked with the last release still works: its output folders, names, examples and builds."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from support import ROOT
from support.builds import COMMON_CFLAGS
from support.commands import GCC, MPI_SECONDS, contents, generate, halogen, mpiexec, run
from support.mesh_files import MESHES, needs_real_meshes

RELEASE = "76d0ecf"
EVERY_OPTION = ["--fortran", "--backend", "cuda,hip,omp", "--transport", "nccl,nvshmem"]
HEAT_CONSERVED = "heat 1000.000000,"


def git_succeeds(*arguments):
    if not shutil.which("git"):
        return False
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's files, with its generator laid out as a package in `site/`."""
    if not git_succeeds("cat-file", "-e", f"{RELEASE}^{{commit}}"):
        pytest.skip(f"the release {RELEASE} is not in the git history, as in a shallow clone")
    folder = tmp_path_factory.mktemp("release")
    run("git", "archive", "-o", folder / "files.tar", RELEASE, cwd=ROOT)
    run("tar", "-xf", "files.tar", "--exclude=tests", cwd=folder)
    package = shutil.copytree(folder / "generator", folder / "site" / "halogen_hpc")
    (package / "data").mkdir()
    for name in ("build.ninja.in", "runtime", "templates"):
        (package / "data" / name).symlink_to(folder / name)
    return folder


def generate_with_release(release, description, gen, *options):
    run(sys.executable, "-m", "halogen_hpc", description, "-o", gen, *options, cwd=release / "site")
    assert (release / "runtime" / "halogen.h").read_text() in (gen / "halogen.h").read_text()


def manual(release):
    pages = [path for path in release.glob("docs/*.md") if path.name != "internals.md"]
    return "\n".join(path.read_text() for path in [*pages, release / "README.md"])


def shell(script, folder, **variables):
    """With today's halogen on the PATH. Unoptimised, since only the builds are on trial."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    settings = {"PATH": path, "MPIEXEC_TIMEOUT": str(MPI_SECONDS), "CFLAGS": "-O0"}
    settings["halogen_DIR"] = halogen("cmake-dir").stdout.strip()
    return run("sh", "-ec", script, cwd=folder, **settings, **variables).stdout


def test_generating_over_the_releases_output_leaves_nothing_stale(release, tmp_path):
    """With every option, and with a second description in the folder."""
    sea, ice = (release / "examples" / "builds" / f"{name}.yaml" for name in ("sea", "ice"))
    generate_with_release(release, sea, tmp_path / "old" / "gen", *EVERY_OPTION)
    generate_with_release(release, ice, tmp_path / "old" / "gen", "--no-runtime", *EVERY_OPTION)
    for folder in (tmp_path / "old", tmp_path / "new"):
        generate(folder, sea, *EVERY_OPTION)
        generate(folder, ice, "--no-runtime", *EVERY_OPTION)
    upgraded, fresh = contents(tmp_path / "old"), contents(tmp_path / "new")
    assert sorted(upgraded) == sorted(fresh)
    assert upgraded == fresh


def test_an_upgraded_folder_builds_both_ways(release, tmp_path):
    heat = shutil.copytree(release / "examples" / "heat", tmp_path / "heat")
    generate_with_release(release, heat / "mesh.yaml", heat / "gen", "--backend", "cuda,hip")
    # The release's objects, and Ninja's record of its headers, stay in the folder.
    run("ninja", "-C", heat / "gen", "libheat.a", CFLAGS="-O0")

    # The Makefile runs halogen, and then `mpicc gen/*.c`.
    shell("make vendor; make CFLAGS=-O0", heat)
    assert mpiexec(2, heat / "build" / "heat").stdout.startswith(HEAT_CONSERVED)
    run("ninja", "-C", heat / "gen", "heat_check", CFLAGS="-O0")
    assert "passed on 2 ranks" in mpiexec(2, heat / "gen" / "heat_check").stdout
    symbols = run("nm", heat / "gen" / "libheat.a").stdout
    definitions = Counter(re.findall(r" T (\w+)", symbols))
    assert definitions["halogen_wait"] == max(definitions.values()) == 1


def public_headers(release):
    """Those that the manual names, and those that they and a description's header include."""
    text = manual(release) + (release / "templates" / "header.h.j2").read_text()
    names = set(re.findall(r"\bhalogen\w*\.h\b", text))
    for name in list(names):
        names.update(re.findall(r'#include "(.+)"', (release / "runtime" / name).read_text()))
    return sorted(names)


def declared_in(text):
    """The constants, the types and the structures' members of some headers."""
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    constants = re.findall(r"#define (HALOGEN_\w+) +\(?-?\d", text)
    for body in re.findall(r"\benum \w* ?\{(.*?)\}", text, re.S):
        constants += re.findall(r"HALOGEN_\w+", body)
    types = re.findall(r"(?:\}|typedef struct \w+) (halogen_\w+);", text)
    members = [
        (structure, member)
        for body, structure in re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", text, re.S)
        for member in re.findall(
            r"(\w+)(?:\[\w*\])?[,;]", re.sub(r"\)\(.*?\)", "", body, flags=re.S)
        )
    ]
    return constants, types, members


def test_the_releases_c_names_still_compile_and_link(release, tmp_path, link):
    gen = generate(tmp_path, release / "examples" / "heat" / "mesh.yaml")
    headers = public_headers(release)
    assert len(headers) == 9
    assert [name for name in headers if not (gen / name).is_file()] == []

    source = tmp_path / "names.c"
    includes = "".join(f'#include "{name}"\n' for name in headers)
    source.write_text(includes)
    GCC(f"-I{release}/runtime", "-fsyntax-only", "-aux-info", tmp_path / "declared", source)
    prototypes = re.findall(
        r"\*/ (extern [^(]*?(halogen_\w+) \(.*?;)", (tmp_path / "declared").read_text()
    )
    assert len(prototypes) == 55
    # Only a back end's folder defines these, and test_device.py links them from there.
    elsewhere = re.compile(r"halogen_(register_\w+|(cuda|hip|omp)_device)")
    text = "".join((release / "runtime" / name).read_text() for name in headers)
    constants, types, members = declared_in(text)
    assert {"HALOGEN_OK", "HALOGEN_ANY_CORE"} < set(constants) and "halogen_context" in types
    assert ("halogen_options", "domain_rank") in members

    # A prototype that differs from today's is an error, and so is a name that today's lack.
    lines = [f"enum {{ has_{name} = sizeof &{name} }};\n{old}" for old, name in prototypes]
    lines += ["void (*const functions[])(void) = {"]
    lines += [f"(void (*)(void)){name}," for _, name in prototypes if not elsewhere.fullmatch(name)]
    lines += ["};", f"const int constants[] = {{{', '.join(constants)}}};"]
    lines += [f"{name} *a_{name};" for name in types]
    lines += [f"char has_{owner}_{name}[sizeof a_{owner}->{name}];" for owner, name in members]
    lines += ["halogen_team team(void) { return HALOGEN_OMP_TEAM; }"]
    source.write_text(includes + "\n".join([*lines, "int main(void) { return 0; }\n"]))
    link(GCC, gen, source)


def test_the_releases_fortran_names_still_compile(release, tmp_path):
    gen = generate(tmp_path, release / "examples" / "tracer" / "mesh.yaml", "--fortran")
    module = (release / "runtime" / "fortran" / "halogen.f90").read_text().replace("&\n", "")
    lists = " ".join(re.findall(r"\bpublic\b.*::(.*)", module))
    for_generated_modules = {"halogen_take", "halogen_report", "halogen_array"}
    names = sorted(set(re.findall(r"halogen_\w+", lists, re.I)) - for_generated_modules)
    assert "halogen_wait" in names
    uses = "".join(f"use halogen, only: {name}\n" for name in names)
    (tmp_path / "names.f90").write_text(f"program names\n{uses}end program\n")
    run("mpifort", "-fsyntax-only", gen / "halogen.f90", "names.f90", cwd=tmp_path)


LIST_COMMAND_LINE = """
from halogen_hpc.cli import main
for name, command in [("halogen", main), *main.commands.items()]:
    print(name)
    for parameter in command.params:
        for flag in parameter.opts:
            for choice in ["", *getattr(parameter.type, "choices", [])]:
                print(name, flag if flag.startswith("-") else "ARGUMENT", choice)
"""


def test_the_releases_commands_flags_and_choices_are_still_there(release, tmp_path):
    then, now = (
        set(run(sys.executable, "-c", LIST_COMMAND_LINE, cwd=folder).stdout.splitlines())
        for folder in (release / "site", tmp_path)
    )
    assert {"schema", "generate --unroll full", "init ARGUMENT mpas"} < then
    assert then - now == set()


def test_the_releases_settings_are_still_read(release, tmp_path):
    def quoted_in(paths):
        text = "".join(path.read_text() for path in paths)
        return set(re.findall(r'"(HALOGEN_[A-Z_]+)"', text))

    documented = set(re.findall(r"HALOGEN_\w+", manual(release)))
    settings = documented & quoted_in(release.glob("runtime/**/*.[ch]"))
    assert {"HALOGEN_TRANSPORT", "HALOGEN_DEVICE_MODE"} < settings
    gen = generate(tmp_path, release / "examples" / "heat" / "mesh.yaml", *EVERY_OPTION)
    assert settings - quoted_in(gen.rglob("*.[ch]")) == set()


BUILDS = {
    "cmake": "cmake -B build; cmake --build build",
    "vendored": "sh vendor.sh; cmake -B build; cmake --build build",
    "make": "make CFLAGS=-O0",
    "meson": "CC=mpicc meson setup --buildtype plain build; meson compile -C build",
}

# Commands for an example's folder, and a pattern of what they print.
EXAMPLES = {
    "poisson": (
        f"make ORDER=7 ELEMENTS=4 BUILD=build CFLAGS='{COMMON_CFLAGS}';mpiexec -n 2 build/poisson",
        r"error \S+e-(0[7-9]|1\d)",
    ),
    "shallow_water": (
        f"make NBP=9 SPLIT_I=3 BUILD=build CFLAGS='{COMMON_CFLAGS}';"
        "mpiexec -n 2 build/shallow_water 5",
        r"error \S+e-03",
    ),
    "tracer": (
        "FFLAGS=-O1 cmake -B build; cmake --build build;"
        "OMP_NUM_THREADS=1 mpiexec -n 2 build/tracer",
        r"error +[12]\.\d+E-02",
    ),
    "numbering": (
        "halogen numbering ../heat/mesh.yaml -o .; gcc read.c -o in_c; gfortran read.f90 -o in_f;"
        "./in_c heat.cell.0.txt; ./in_f heat.cell.0.txt",
        r"(?s)\A(\d+) (\d+) (\d+)\n.*\n *\1 +\2 +\3\n",
    ),
}


@pytest.fixture
def examples(release, tmp_path):
    return shutil.copytree(release / "examples", tmp_path / "examples")


def skip_if_unchanged(example, tested_by):
    if git_succeeds("diff", "--quiet", RELEASE, "--", f"examples/{example}"):
        pytest.skip(f"today's example has the same bytes, and {tested_by} builds it")


@pytest.mark.parametrize("tool", BUILDS)
def test_the_releases_build_recipe_works_unchanged(examples, tool):
    skip_if_unchanged("builds", "test_installed.py")
    shell(BUILDS[tool], examples / "builds" / tool)
    done = mpiexec(2, examples / "builds" / tool / "build" / "model")
    assert done.stdout.split() == ["sea", "11", "ice", "12"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_releases_example_runs_unchanged(examples, name):
    if name != "numbering":
        skip_if_unchanged(name, "test_installed.py" if name == "tracer" else "test_examples.py")
    script, prints = EXAMPLES[name]
    printed = shell(script, examples / name)
    assert re.search(prints, printed), printed[-2000:]


@needs_real_meshes
def test_the_releases_fesom_example_runs_unchanged(examples):
    folder = examples / "fesom"
    shell("halogen mesh.yaml -o gen/; mpicc -pthread -Igen gen/*.c model.c -lm -o model", folder)
    printed = mpiexec(2, folder / "model", MESHES / "fesom2" / "pi").stdout
    assert printed.count(": 0 wrong values\n") == 2


@pytest.mark.parametrize(
    "backend",
    [
        pytest.param("cuda", marks=pytest.mark.needs("nvcc")),
        pytest.param("hip", marks=pytest.mark.needs("hipcc")),
    ],
)
def test_the_releases_gpu_example_builds_unchanged(examples, backend):
    folder = examples / "heat"
    skip_if_unchanged("heat", "test_vendors.py")
    symbols = shell(f"make vendor; make CFLAGS=-O0 build/heat_{backend}; nm build/heat_*", folder)
    assert "T heat_step_start_device" in symbols
