"""HALOGEN_TUNE: every way gives the same bits, and a file keeps the choices."""

import re

import pytest

from support.commands import SANITIZED, generate, mpiexec

TWO_NODES = {"MPIR_CVAR_NUM_CLIQUES": "2"}
TWO_SIDED = ["mpi", "mpi-packed", "mpi-split", "mpi-4k", "mpi-8k", "mpi-16k", "mpi-64k"]


def link_of(source, target, first):
    return {
        "from": source,
        "to": target,
        "HtoB": {"start": 0, "count": 40},
        "BtoH": {"start": first, "count": 40},
    }


# Messages of 128,000 bytes that are runs of the arrays. Domain 2 sends nothing back.
MESH = {
    "format": 1,
    "name": "tuned",
    "domains": [{"size": {"cell": 120}}] * 3,
    "patterns": {
        "halo": {
            "location": "cell",
            "links": [link_of(0, 1, 40), link_of(1, 0, 40), link_of(0, 2, 40), link_of(1, 2, 80)],
        }
    },
    "fields": {"h": {"location": "cell", "levels": 400, "order": ["level", "point", "component"]}},
    "exchanges": {"step": {"fields": {"h": "halo"}}, "sum": {"op": "add", "fields": {"h": "halo"}}},
    "updates": {},
}


@pytest.fixture(scope="module")
def check(tmp_path_factory, link):
    return link(SANITIZED, generate(tmp_path_factory.mktemp("tuned"), MESH))


@pytest.fixture(scope="module")
def choices(check):
    """The text of the file that a first run on two nodes leaves."""
    path = check.with_name("choices")
    assert "passed" in mpiexec(3, check, HALOGEN_TUNE_FILE=str(path), **TWO_NODES).stdout
    return path.read_text()


def with_ways(choices, on_node, off_node):
    return re.sub(r"(?m)^(\w+) +\S+ +\S+", rf"\1 {on_node} {off_node}", choices)


def shown_ways(table):
    return set(
        re.findall(r"(?m)^(?:step|sum|update.*\)) +([a-z]\S+|-) +([a-z]\S+|-) +[\d.]+$", table)
    )


def test_exchanges_and_updates_get_a_way_for_each_distance(choices):
    rows = [line.split(maxsplit=3) for line in choices.splitlines()]
    assert {name.partition("(")[0] for *_, name in rows} == {"step", "sum", "update"}
    assert all(near in ("shm", *TWO_SIDED) for _, near, _, _ in rows)
    assert all(far in ("rma", *TWO_SIDED) for _, _, far, _ in rows)


@pytest.mark.parametrize(
    "ways",
    [("shm", "rma"), ("mpi-packed", "mpi-4k"), ("mpi-8k", "rma"), ("mpi-64k", "mpi-split")],
    ids="+".join,
)
def test_a_file_decides_and_the_statistics_show_it(check, choices, tmp_path, ways):
    path = tmp_path / "choices"
    text = f"# edited\r\n\r\n{with_ways(choices, *ways)}".replace("\n", "\r\n").rstrip()
    path.write_bytes(text.encode())
    done = mpiexec(3, check, HALOGEN_TUNE_FILE=str(path), HALOGEN_STATS="1", **TWO_NODES)
    assert "passed" in done.stdout
    assert shown_ways(done.stderr) == {ways}
    assert path.read_bytes() == text.encode()


def test_other_ranks_or_transports_are_tuned_anew(check, choices, tmp_path):
    path = tmp_path / "choices"
    old = with_ways(choices, "shm", "rma").rstrip()
    path.write_text(old)
    settings = {"HALOGEN_TUNE_FILE": str(path), "HALOGEN_TRANSPORT": "mpi", "HALOGEN_STATS": "1"}
    ways = shown_ways(mpiexec(2, check, **settings).stderr)
    assert ways and ways <= {(way, "-") for way in TWO_SIDED}
    assert path.read_text().startswith(f"{old}\n")
    assert len(path.read_text()) > len(old) + 1


def test_switched_off_it_leaves_the_file_alone(check, tmp_path):
    settings = {"HALOGEN_TUNE_FILE": str(tmp_path / "choices"), "HALOGEN_STATS": "1"}
    assert not shown_ways(mpiexec(2, check, HALOGEN_TUNE="0", **settings).stderr)
    assert not (tmp_path / "choices").exists()


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: with_ways(text, "shm", "shm"), "names shm for peers off the node"),
        (lambda text: with_ways(text, "mpi", "udp"), "line 1 of"),
        (lambda text: f"{text}{'12ab mpi':79}x\n", "is not a key and two known ways.*'12ab mpi  "),
    ],
)
def test_a_bad_file_is_refused_and_kept(check, choices, tmp_path, edit, words):
    path = tmp_path / "choices"
    path.write_text(edit(choices))
    with pytest.raises(AssertionError, match=words):
        mpiexec(3, check, HALOGEN_TUNE_FILE=str(path), **TWO_NODES)
    assert path.read_text() == edit(choices)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"HALOGEN_TUNE": "1", "HALOGEN_TRANSPORT": "direct"}, "needs the transport auto, shm"),
        ({"HALOGEN_TUNE": "yes"}, "HALOGEN_TUNE is 'yes', but must be 0 or 1"),
        ({"HALOGEN_TUNE_FILE": "absent/choices"}, "cannot write absent/choices"),
        ({"HALOGEN_TUNE_FILE": "."}, "cannot read ."),
    ],
)
def test_a_bad_setting_is_refused(check, tmp_path, settings, words):
    with pytest.raises(AssertionError, match=words):
        mpiexec(2, check, cwd=tmp_path, **settings)


def test_all_ranks_must_tune(check):
    with pytest.raises(AssertionError, match="different settings"):
        mpiexec(1, check, ":", "-n", 1, "-env", "HALOGEN_TUNE", 1, check)
