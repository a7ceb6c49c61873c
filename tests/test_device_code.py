"""What the PTX of the standard workloads must look like. None of this is a timing."""

import re

import pytest
from bench import workloads

from support import devices, ptx
from support.builds import UNOPTIMISED
from support.commands import generate, mpiexec, run

COPIES = ["icosahedral_41", "box_100", "delaunay_32k_in_2"]
CARTESIAN = {"mesh": {"kind": "cartesian", "size": [40, 30], "split": [2, 1], "halo": 2}}


def compile_kernels(folder, description):
    """By exchange and phase."""
    gen = generate(folder, description, "--backend", "cuda")
    found = {}
    for exchange in description["exchanges"]:
        source, target = gen / "cuda" / f"{description['name']}_{exchange}.cu", folder / "k.ptx"
        run("nvcc", "-O3", "-arch=sm_90", "-ptx", f"-I{gen}", source, "-o", target)
        found |= {(exchange, phase): one for phase, one in ptx.kernels(target.read_text()).items()}
    return found


def standard(name):
    return next(one for one in workloads.halo_exchanges() if one["name"] == name)


def assert_accesses_are_global_and_nothing_divides(kernel):
    for one in kernel.instructions:
        assert not re.match(r"(ld|st)\.(?!global|param)|(atom|red|call)\b", one.name), one
        assert not (re.match(r"(div|rem)\.", one.name) and re.search(r"%\w+$", one.operands)), one


def assert_is_a_lean_copy(kernel):
    assert_accesses_are_global_and_nothing_divides(kernel)
    assert all(
        ".nc." in one.name for one in kernel.instructions if one.name.startswith("ld.global")
    )
    # These two raise if there is a loop, such as one around the switch.
    assert 2 <= kernel.dependent_loads() <= 3
    assert kernel.loads_after_a_store() == 0


@pytest.mark.needs("nvcc")
@pytest.mark.parametrize("name", COPIES)
def test_a_copy_waits_for_memory_three_times_and_loads_before_it_stores(tmp_path, name):
    kernels = compile_kernels(tmp_path, standard(name))
    assert {phase for _, phase in kernels} == {"pack", "local", "unpack"}
    for (exchange, _), kernel in kernels.items():
        assert_is_a_lean_copy(kernel)
        if exchange == "nodes_55":
            assert kernel.longest_path() <= 4 * 30  # for four values


@pytest.mark.needs("nvcc")
def test_columns_of_an_even_length_move_16_bytes_at_once(tmp_path):
    column = {"location": "cell", "order": workloads.LEVEL_FASTEST}
    fields = {
        name: ("cell_halo", column | {"levels": n}) for name, n in (("even", 60), ("odd", 55))
    }
    kernels = compile_kernels(tmp_path, workloads.description("columns", CARTESIAN, fields))
    for (exchange, _), kernel in kernels.items():
        assert_is_a_lean_copy(kernel)
        widest = max(one.bytes for one in kernel.instructions if one.stores)
        assert widest == {"even": 16, "odd": 8}[exchange]


@pytest.mark.needs("nvcc")
def test_blocked_fields_and_sums_do_not_divide(tmp_path):
    blocked = {"location": "cell", "levels": "nlev", "nproma": "nproma"}
    fields = {"copy": ("cell_halo", blocked), "sum": ("cell_halo", blocked, "add")}
    kernels = compile_kernels(tmp_path, workloads.description("blocked", CARTESIAN, fields))
    for (exchange, _), kernel in kernels.items():
        assert_accesses_are_global_and_nothing_divides(kernel)
        if exchange == "copy":
            assert_is_a_lean_copy(kernel)


def test_the_reader_finds_chains_and_late_loads():
    lines = ["ld.global.u64 %rd1, [%rd0]", "@%p1 bra $end", "ld.global.u64 %rd2, [%rd1]"]
    lines += ["st.global.u64 [%rd0], %rd2", "ld.global.u64 %rd3, [%rd2+8]"]
    kernel = ptx.Kernel("".join(f"\t{line};\n" for line in lines) + "$end:\n\tret;\n")
    assert (kernel.dependent_loads(), kernel.loads_after_a_store()) == (3, 1)
    assert kernel.longest_path() == 6


def test_the_large_box_has_tables_only_for_its_corners(tmp_path):
    gen = generate(tmp_path, standard("box_100"), "--backend", "cuda")
    text = (gen / "cuda" / "box_100_variables_3.cu").read_text()
    tables = re.findall(r"static const uint\d+_t \w+\[\] = \{(.*?)\}", text, re.DOTALL)
    assert sum(table.count(",") for table in tables) < 100


def test_a_small_halo_has_blocks_for_every_multiprocessor(tmp_path):
    """Blocks of 1,024 values would be 37."""
    points = {"HtoB": list(range(0, 688, 2)), "BtoH": list(range(1, 688, 2))}
    links = [points | {"from": source, "to": 1 - source} for source in (0, 1)]
    mesh = {
        "domains": [{"size": {"node": 688}}] * 2,
        "patterns": {"halo": {"location": "node", "links": links}},
    }
    field = {"location": "node", "levels": 55, "order": workloads.LEVEL_FASTEST}
    description = workloads.description("small", mesh, {"nodes": ("halo", field)})
    program = devices.build(
        UNOPTIMISED, generate(tmp_path, description, "--backend", "cuda"), "cuda"
    )
    output = mpiexec(1, program, EMULATOR_MULTIPROCESSORS="132", EMULATOR_LISTS_LAUNCHES="1").stdout
    blocks = [int(count) for count in re.findall(r"^launch (\d+)", output, re.MULTILINE)]
    assert blocks and min(blocks) >= 2 * 132
