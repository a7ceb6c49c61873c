"""What large meshes need: a progress bar, and a benchmark that runs."""

import contextlib
import os
import pty
import re
import subprocess
import sys

from support import ROOT
from support.commands import on_mesh, run, save
from support.mesh_files import write_graph, write_parts


def describe(folder, part):
    write_graph(folder / "g", [[1], [0]])
    write_parts(folder / "p", part)
    work = {
        "fields": {"h": {"location": "cell"}},
        "exchanges": {"e": {"fields": {"h": "cell_halo"}}},
    }
    return save(folder, on_mesh(kind="graph", file="g", partition="p") | work)


# The bar opens after a delay, which only a large mesh would outlast.
WITH_DELAY = """
import time
from halogen_hpc import __main__, pipeline, progress
progress.DELAY_SECONDS = {delay}
read = pipeline.read_description

def read_once_the_bar_is_open(path):
    while progress.DELAY_SECONDS == 0 and progress._current.get()._timer.is_alive():
        time.sleep(0.01)
    return read(path)

pipeline.read_description = read_once_the_bar_is_open
__main__.run()
"""


def on_a_terminal(folder, part, delay=0):
    ours, theirs = pty.openpty()
    program = WITH_DELAY.format(delay=delay)
    command = [sys.executable, "-c", program, describe(folder, part), "-o", folder / "gen"]
    shown = b""
    with subprocess.Popen(command, stderr=theirs), contextlib.suppress(OSError):
        os.close(theirs)
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    return shown.decode()


def test_the_bar_grows_and_is_erased(tmp_path):
    shown = on_a_terminal(tmp_path, [0, 1])
    percents = [int(number) for number in re.findall(r"(\d+)%", shown)]
    assert percents == sorted(percents)
    assert len(set(percents)) > 4 and 70 < percents[-1] <= 100
    assert "finding the rings" in shown
    assert re.search(r"\r {30,}\r$", shown)


def test_a_short_run_shows_no_bar(tmp_path):
    assert on_a_terminal(tmp_path, [0, 1], delay=60) == ""
    assert (tmp_path / "gen" / "grid.h").exists()


def test_an_error_starts_on_a_clean_line(tmp_path):
    assert re.search(r"%.*\r {30,}\r[^\r]+: error: ", on_a_terminal(tmp_path, [0]))


def test_no_bar_in_a_pipe_and_no_extra_until_it_is_needed(tmp_path):
    command = ["-m", "halogen_hpc", describe(tmp_path, [0, 1]), "-o", tmp_path / "gen"]
    lines = run(sys.executable, "-X", "importtime", *command).stderr.splitlines()
    assert all(line.startswith("import time:") for line in lines)
    imported = {line.split()[-1] for line in lines}
    assert "numpy" in imported and not imported & {"netCDF4", "pymetis", "scipy", "tqdm"}


def test_the_benchmark_runs():
    script = ROOT / "tests" / "bench" / "scale.py"
    table = run(sys.executable, script, "--cells", 3600, "--runs", 1).stdout
    assert "| 3,600 | 4 | a part file |" in table and "| 3,600 | 4 | METIS |" in table
