"""The ratios of a suite as an SVG bar chart."""

import io
import statistics
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.figure import Figure

# Each bar's suite, contender and colour.
BARS = {
    "on a node": ("node", "default", "#08519c"),
    "the same, mesh given at run time": ("node", "run-time", "#6baed6"),
    "over TCP, tuned": ("tcp", "tuned", "#e6843c"),
}
THICKNESS = 0.26  # of a bar, where workloads are 1 apart
# Text stays text, and equal ratios give equal bytes.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "halogen", "font.size": 9}

Suites = Mapping[str, Mapping[str, Mapping[str, Sequence[float]]]]


def chart(suites: Suites) -> str:
    """Takes the ratios of the runs, by suite, workload and contender."""
    text = io.StringIO()
    with matplotlib.rc_context(STYLE):
        draw(suites).savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def draw(suites: Suites) -> Figure:
    rows = suites["node"]
    figure = Figure(figsize=(7.6, 1.0 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for line, (label, (suite, who, colour)) in enumerate(BARS.items()):
        places = [row + THICKNESS * (line - 1) for row in range(len(rows))]
        runs = [suites[suite].get(name, {}).get(who) for name in rows]
        if any(runs):
            medians = [statistics.median(ratios or [0]) for ratios in runs]
            axes.barh(places, medians, THICKNESS, color=colour, label=label)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.axvline(1, color="#888", linewidth=1, zorder=0.9)
    axes.grid(axis="x", color="#ddd")
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("Speed over the best of PetscSF, MPI datatypes and tables", loc="left", pad=24)
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=1,
    )
    return figure
