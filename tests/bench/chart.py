"""The ratios of a suite as an SVG bar chart."""

import io
import math
import statistics
from collections.abc import Mapping, Sequence

import matplotlib
from matplotlib.figure import Figure

# Each bar's label and colour, and the yardstick that is marked on it.
BARS = {
    "best": ("best setting", "#08519c", None),
    "default": ("default", "#6baed6", "floor+shm"),
    "mpi": ("over MPI", "#e6843c", "floor+MPI"),
}
THICKNESS = 0.26  # of a bar, where workloads are 1 apart
# Text stays text, and equal ratios give equal bytes.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "halogen", "font.size": 9}

Runs = Mapping[str, Sequence[float]]


def chart(rows: Mapping[str, Runs]) -> str:
    """`rows` maps each workload to the ratios of its contenders' runs."""
    text = io.StringIO()
    with matplotlib.rc_context(STYLE):
        draw(rows).savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()


def draw(rows: Mapping[str, Runs]) -> Figure:
    def medians(who: str) -> list[float]:
        return [statistics.median(row.get(who) or [math.nan]) for row in rows.values()]

    figure = Figure(figsize=(7.6, 1.0 + 0.45 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars, marks = [], []
    for line, (who, (label, colour, yardstick)) in enumerate(BARS.items()):
        places = [row + THICKNESS * (line - 1) for row in range(len(rows))]
        bars.append(axes.barh(places, medians(who), THICKNESS, color=colour, label=label))
        if yardstick:
            marks = axes.plot(
                medians(yardstick), places, "k|", markeredgewidth=2, label="memory traffic alone"
            )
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
        handles=bars + marks,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=4,
        frameon=False,
        borderaxespad=0,
        columnspacing=1.2,
        handlelength=1,
    )
    return figure
