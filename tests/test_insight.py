"""Statistics, traces, time-outs and HALOGEN_DEBUG, through the scenarios in tests/c/."""

import json

import pytest

from support.commands import GCC, SANITIZED, mpiexec, on_both_transports

ENDINGS = ["late_rounds_on_skewed_clocks", "late_rounds_and_no_destroy"]


@on_both_transports
def test_counters(scenarios, transport):
    mpiexec(2, scenarios(SANITIZED), "counters", HALOGEN_TRANSPORT=transport)


def test_nothing_is_printed_unasked(scenarios):
    done = mpiexec(2, scenarios(GCC), ENDINGS[0])
    assert done.stdout + done.stderr == ""


@pytest.mark.parametrize("scenario", ENDINGS)
def test_one_table_has_min_mean_and_max(scenarios, scenario):
    table = mpiexec(3, scenarios(GCC), scenario, HALOGEN_STATS="1").stderr
    title, _, *rows = table.splitlines()
    assert title == "halogen: ring on 3 ranks"
    assert rows[0].startswith("halo nlev=1000")
    assert [row.split()[-9] for row in rows] == ["min", "mean", "max"]
    least, mean, most = ([float(word) for word in row.split()[-8:]] for row in rows)
    assert least[:4] == most[:4] == [4, 2, 0, 0.064]
    assert all(low <= middle <= high for low, middle, high in zip(least, mean, most, strict=True))
    # Only rank 0 has two domains, and so local copies.
    assert least[5] == 0 < most[5]
    assert most[6] > 30


@pytest.mark.parametrize("scenario", ENDINGS)
def test_trace_has_aligned_clocks(scenarios, tmp_path, scenario):
    mpiexec(2, scenarios(SANITIZED), scenario, HALOGEN_TRACE=str(tmp_path / "trace.json"))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["args"]["name"] for event in events if event["ph"] == "M"] == ["rank 0", "rank 1"]
    spans = [event for event in events if event["ph"] == "X"]
    assert len(spans) == 2 * 4 * 4
    begins = {(s["cat"], s["pid"] - 1, s["args"]["round"]): s["ts"] for s in spans if "args" in s}
    # Rank 0 unpacks after the late rank has packed, and before that packs again. On a busy machine
    # the clocks are compared less closely, but far within the skew of 1,000 s.
    slack = 20000
    for number in (1, 2, 3):
        assert begins["pack", 1, number] - slack < begins["unpack", 0, number]
        assert begins["unpack", 0, number] < begins["pack", 0, number + 1]
        assert begins["pack", 0, number + 1] < begins["unpack", 1, number + 1] + slack


@on_both_transports
def test_time_out_names_the_exchange_the_round_and_the_peer(scenarios, transport):
    settings = {"HALOGEN_TIMEOUT": "0.5", "HALOGEN_TRANSPORT": transport}
    mpiexec(3, scenarios(GCC), "time_out_names_the_missing_peer", **settings)


@on_both_transports
def test_debug_poisons_destinations_and_names_a_written_source(scenarios, transport):
    settings = {"HALOGEN_DEBUG": "1", "HALOGEN_TRANSPORT": transport}
    mpiexec(2, scenarios(SANITIZED), "debug_poisons_and_watches", **settings)


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("HALOGEN_TIMEOUT", "1m", "HALOGEN_TIMEOUT is '1m', but must be seconds"),
        ("HALOGEN_STATS", "yes", "HALOGEN_STATS is 'yes', but must be 0 or 1"),
        ("HALOGEN_THREADS", "0", "HALOGEN_THREADS is '0', but must be a count"),
        ("HALOGEN_TRACE", "absent/trace.json", "cannot write absent/trace.json"),
    ],
)
def test_bad_setting_is_refused_at_create(scenarios, tmp_path, variable, value, words):
    done = mpiexec(1, scenarios(GCC), ENDINGS[0], expect=1, cwd=tmp_path, **{variable: value})
    assert words in done.stderr
