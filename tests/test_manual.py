"""The manual's fragments work, and its links lead somewhere. The tutorial has its own test."""

import re
from importlib.util import find_spec

import pytest

from support import ROOT
from support.builds import UNOPTIMISED
from support.commands import generate, mpiexec
from support.ranks import python

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

PROGRAM = """
#include "{name}.h"

#include <stdio.h>

int main(int argc, char **argv)
{{
    MPI_Init(&argc, &argv);
    {before}
    {fragments}
    printf("%g%s\\n", {halo}, halogen_last_error());
    halogen_context_destroy(context);
    MPI_Finalize();
}}
"""
# Point 35 is the first cell of a domain's first row, and 34 the halo that domain 3 fills.
BEFORE_README = """
    static double cells[heat_domain_count][34 * 34] = {[3][35 + 31] = 7};
    void *temperature[heat_domain_count];
    for (int i = 0; i < heat_domain_count; ++i) temperature[i] = cells[i];
"""
BEFORE_UPDATES = """
    double salt[2][47] = {{[46] = 7}};
    int32_t mask[1] = {0};
    bool done;
    halogen_builder *builder;
    halogen_context *context;
    halogen_builder_create(&ocean_mesh, 0, &builder);
    halogen_builder_points(builder, 0, "node", 2);
    halogen_builder_points(builder, 0, "triangle", 1);
    halogen_builder_send(builder, "nodes", 0, 0, 1, (int[]){0});
    halogen_builder_receive(builder, "nodes", 0, 0, 1, (int[]){1}, NULL);
    halogen_builder_finish(builder, MPI_COMM_WORLD, NULL, &context);
"""
# One block holds the whole grid. Beyond the fold, cell (0, 200) is (359, 199).
BEFORE_GRIDS = """
    static double cells[208][368] = {[4 + 199][4 + 359] = 7};
    const int first_i = 0, first_j = 0, ni = 360, nj = 200;
    halogen_context *context;
"""
ON_GRID = """halogen_update(context, &(halogen_field){.pattern = "cell_halo",
    .arrays = (void *const[]){cells}}, 1) ? 0 : cells[4 + 200][4]"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.mark.parametrize(
    ("page", "name", "before", "halo"),
    [
        ("README.md", "heat", BEFORE_README, "cells[0][34]"),
        ("docs/updates.md", "ocean", BEFORE_UPDATES, "salt[1][46]"),
        ("docs/runtime-grids.md", "ocean", BEFORE_GRIDS, ON_GRID),
    ],
    ids=["readme", "updates", "grids"],
)
def test_fragments_fill_a_halo(tmp_path, link, page, name, before, halo):
    [description] = blocks(page, "yaml")
    (tmp_path / "mesh.yaml").write_text(description)
    fragments = "".join(blocks(page, "c"))
    source = tmp_path / "main.c"
    source.write_text(PROGRAM.format(name=name, before=before, fragments=fragments, halo=halo))
    program = link(UNOPTIMISED, generate(tmp_path, tmp_path / "mesh.yaml"), source)
    assert mpiexec(1, program).stdout == "7\n"


def test_the_python_page_runs(tmp_path):
    """Its fragments have their own assertions."""
    [description] = blocks("docs/python.md", "yaml")
    (tmp_path / "channel.yaml").write_text(description)
    fragments = blocks("docs/python.md", "python")
    usable = [one for one in fragments if "torch" not in one or find_spec("torch")]
    (tmp_path / "model.py").write_text("".join(usable) + "context.close(); print('ended')")
    assert python(3, "model.py", cwd=tmp_path).stdout.count("ended") == 3


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"^\| \[.*?\]\((docs/[\w-]+\.md)\) \|", prose(PAGES[0]), re.M))
    assert listed == {f"docs/{page.name}" for page in PAGES[1:]}
