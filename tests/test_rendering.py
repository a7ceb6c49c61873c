"""The formatter of kernel bodies, and how large outputs read."""

import re

import pytest
from bench.workloads import description, hexahedra, triangulated

from halogen_hpc.render.formatter import format_expression
from halogen_hpc.render.tree import Binary, Cast, Choice, Name, Operator, Prefix, Unary, plus, times
from support.commands import generate, on_mesh

A, B, C = map(Name, "abc")


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        (plus(plus(A, B), C), "a + b + c"),
        (plus(A, plus(B, C)), "a + (b + c)"),
        (times(plus(A, B), C), "(a + b) * c"),
        (Binary(A, Operator.MINUS, times(B, C)), "a - b * c"),
        (plus(A, Choice(B, Unary(Prefix.MINUS, C), C)), "a + (b ? -c : c)"),
        (Unary(Prefix.MINUS, Unary(Prefix.MINUS, A)), "-(-a)"),
        (Cast("int", plus(A, B)), "(int)(a + b)"),
    ],
)
def test_brackets_keep_the_order_of_the_tree(tree, text):
    assert format_expression(tree) == text


def kernel_names(folder, fields):
    mesh = on_mesh(kind="cartesian", size=[120, 40], split=[4, 1], periodic=[True, False]) | {
        "fields": {name: {"location": "cell"} for name in fields},
        "exchanges": {"halo": {"fields": dict.fromkeys(fields, "cell_halo")}},
    }
    return re.findall(r"static void (\w+)", (generate(folder, mesh) / "grid_halo.c").read_text())


def test_a_shared_kernel_is_not_named_after_its_first_user(tmp_path):
    names = kernel_names(tmp_path, ["salt", "heat"])
    assert names == kernel_names(tmp_path, ["heat", "salt"])
    assert len(names) == 6
    assert all(re.fullmatch(r"(pack|copy|unpack)_cell_halo_40_at_\d+", name) for name in names)


@pytest.mark.parametrize(
    ("mesh", "workload"),
    [
        (lambda: hexahedra(4, 7, parts=2), ("dof_shared", {"location": "dof"}, "add")),
        (lambda: triangulated(5000, 16, rings=2, aspect=1), ("halo", {"location": "node"})),
    ],
    ids=["hexahedra", "triangles"],
)
def test_tables_and_links_say_what_they_are(tmp_path, mesh, workload):
    gen = generate(tmp_path, description("grid", mesh(), {"step": workload}), "--backend", "cuda")
    for path in (gen / "grid_step.c", gen / "cuda" / "grid_step.cu"):
        text = path.read_text()
        tables = re.findall(r"(/\*(?:[^*]|\*(?!/))*\*/)?\nstatic const uint\d+_t ", text)
        assert tables and all(
            "for the kernel that" in " ".join(t.replace(" * ", "").split()) for t in tables
        )
        links = re.findall(r"&shape_.*", text)
        assert links and all(re.search(r"/\* \w+ -> \w+ \*/$", line) for line in links)
