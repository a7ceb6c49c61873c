"""The ratios of a suite as an SVG bar chart."""

import math
import statistics
from xml.sax.saxutils import escape

# Each bar's label and colour, and the yardstick that is marked on it.
BARS = {
    "best": ("best setting", "#08519c", None),
    "default": ("default", "#6baed6", "floor+shm"),
    "mpi": ("over MPI", "#e6843c", "floor+MPI"),
}
WIDTH, LEFT, TOP, BAR, GAP = 760, 215, 62, 11, 12


def _text(x, y, words, anchor="start"):
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def _box(x, y, width, height, colour):
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _legend():
    yield _text(LEFT, 18, "Speed over the best of PetscSF, MPI datatypes and tables")
    for place, (label, colour, _) in enumerate(BARS.values()):
        yield _box(LEFT + 105 * place, 32, BAR, BAR, colour)
        yield _text(LEFT + 105 * place + 16, 42, label)
    yield _box(LEFT + 320, 32, 2, BAR, "black")
    yield _text(LEFT + 328, 42, "memory traffic alone")


def chart(rows):
    """`rows` maps each workload to the ratios of its contenders' runs."""
    medians = {
        name: {who: statistics.median(runs) for who, runs in row.items() if runs}
        for name, row in rows.items()
    }
    most = math.ceil(max(ratio for row in medians.values() for ratio in row.values()) + 0.3)
    unit, pitch = (WIDTH - LEFT - 20) / most, len(BARS) * BAR + GAP
    bottom = TOP + pitch * len(rows)
    parts = [_box(0, 0, WIDTH, bottom + 24, "white"), *_legend()]
    for tick in range(most + 1):
        colour = "#888" if tick == 1 else "#ddd"
        parts.append(_box(LEFT + unit * tick, TOP - 6, 1, bottom - TOP + 6, colour))
        parts.append(_text(LEFT + unit * tick, bottom + 16, f"{tick}x", "middle"))
    for place, (name, row) in enumerate(medians.items()):
        parts.append(_text(LEFT - 8, TOP + pitch * place + 21, name, "end"))
        for line, (who, (_, colour, yardstick)) in enumerate(BARS.items()):
            y = TOP + pitch * place + BAR * line
            parts.append(_box(LEFT, y, unit * row.get(who, 0), BAR - 1, colour))
            if yardstick in row:
                parts.append(_box(LEFT + unit * row[yardstick] - 1, y - 1, 2, BAR + 1, "black"))
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 24}"'
    font = 'font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg {frame} width="{WIDTH}" {font}>', *parts, "</svg>\n"])
