"""The picture of a pattern: a dot for each point, with halos in the colours of their sources,
and the land and the walls of a structured mesh."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

import numpy as np

from ..arrays import group_slices
from ..grids import Reals, Wall
from ..model import Domain, Link, Points
from . import svg
from .views import LAND, Cloud, View

_PALETTE = (
    *("#2f6fb0", "#e57a1f", "#2f9a4b", "#cf3b3b", "#8a5fbf", "#16a2b0"),
    *("#c9a400", "#d45ba6", "#8c5a3c", "#6b8e23", "#5b6770", "#4b4fc4"),
)
_TINTS = tuple(svg.mixed(colour, "#ffffff", 0.5) for colour in _PALETTE)
_COLOURS = (*_PALETTE, *_TINTS, "#ddd5c0", "#000")
_LAND, _FLIP = len(_COLOURS) - 2, len(_COLOURS) - 1
_WALLS: dict[Wall, dict[str, str | float]] = {
    Wall.MIRROR: {"stroke": svg.INK, "stroke_width": 2.5},
    Wall.NEAREST: {"stroke": svg.INK, "stroke_width": 2.5, "stroke_dasharray": "5 4"},
}
_UNITS = 4  # of a path's integer coordinates, in a pixel
_FINEST_DOT = 2  # pixels; finer points share a dot, which bounds the size of the file
_MOST_LABELS = 100
_THIN_HALO = 0.1  # of all points

_Pixels = Callable[[Reals], Reals]


def colour_domains(count: int, links: Iterable[Link]) -> Points:
    """Neighbours get different colours, as far as the palette reaches."""
    earlier: dict[int, set[int]] = defaultdict(set)
    for link in links:
        if link.source != link.target:
            earlier[max(link.source, link.target)].add(min(link.source, link.target))
    colours: list[int] = []
    for domain in range(count):
        taken = Counter(colours[other] for other in earlier[domain])
        in_turn = [(domain + step) % len(_PALETTE) for step in range(len(_PALETTE))]
        colours.append(min(in_turn, key=taken.__getitem__))
    return np.array(colours)


def draw_view(
    view: View, colours: Points, domains: Sequence[Domain], width: float, height: float
) -> svg.Panel:
    """At most `width` by `height`, plus the caption."""
    low, high = view.bounds
    scale = float((np.array([width, height]) / (high - low)).min())
    width, height = ((high - low) * scale).tolist()

    def pixels(positions: Reals) -> Reals:
        return np.asarray((positions - [low[0], high[1]]) * [scale, -scale])

    elements = []
    if view.rim:
        middle = width / 2
        rim = {"fill": "none", "stroke": svg.FRAME}
        elements.append(svg.element("circle", "", cx=middle, cy=middle, r=middle + 3, **rim))
    sea = [cloud for cloud in view.clouds if cloud.domain != LAND]
    elements += _land([cloud for cloud in view.clouds if cloud.domain == LAND], pixels, scale)
    dots = [np.empty((0, 4))]
    for cloud in sea:
        at, size = pixels(cloud.positions), np.full(len(cloud.source), cloud.spacing * scale)
        halo = colours[cloud.source] + len(_PALETTE)
        dots.append(
            np.column_stack([np.where(cloud.source < 0, colours[cloud.domain], halo), size, at])
        )
        dots.append(np.column_stack([np.full(len(at), _FLIP), 0.55 * size, at])[cloud.flipped])
    rows = np.concatenate(dots)
    # Where points share a dot, a thin halo must not vanish, nor must many halos hide all else.
    in_halo = rows[:, 0] >= len(_PALETTE)
    first = in_halo if in_halo.sum() < _THIN_HALO * len(rows) else ~in_halo
    paths = "\n".join(_paths(rows[np.argsort(~first, kind="stable")]))
    elements.append(
        svg.element("g", paths, transform=f"scale({1 / _UNITS})", stroke_linecap="round")
    )
    elements += _walls(sea, pixels, scale)
    if len(sea) <= _MOST_LABELS:
        for cloud in sea:
            elements += _label(cloud.domain, domains[cloud.domain].name, pixels(cloud.core))
    if view.caption:
        height += 22
        elements.append(
            svg.text(view.caption, width / 2, height - 3, svg.FAINT, text_anchor="middle")
        )
    return svg.Panel(max(width, svg.text_width(view.caption)), height, elements)


def draw_key(clouds: Collection[Cloud]) -> svg.Panel:
    entries: list[tuple[str, list[tuple[str, float]]]] = [
        ("a domain's own points", [(_COLOURS[0], 5)]),
        ("halo, tinted like its source", [(_COLOURS[len(_PALETTE) + 1], 5)]),
        ("sign flip", [(_COLOURS[len(_PALETTE) + 1], 5), (_COLOURS[_FLIP], 2.75)]),
    ]
    signs = [
        (words, "".join(svg.element("circle", cx=10, cy=8, r=r, fill=fill) for fill, r in circles))
        for words, circles in entries
    ]
    if any(cloud.domain == LAND for cloud in clouds):
        signs.append(("land", svg.element("path", d="M4 2h12v12h-12z", fill=_COLOURS[_LAND])))
    walls = {wall for cloud in clouds for wall, pieces in cloud.walls if len(pieces)}
    for wall in (wall for wall in Wall if wall in walls):
        signs.append((f"wall: {wall.value}", svg.element("path", "", d="M0 8h15", **_WALLS[wall])))
    panels = [
        svg.Panel(svg.text_width(words) + 20, 16, [sign, svg.text(words, 20, 12)])
        for words, sign in signs
    ]
    return svg.in_rows(panels, np.inf, 10)


def _land(clouds: list[Cloud], pixels: _Pixels, scale: float) -> Iterator[str]:
    """Square dots that overlap a little, and so make one area."""
    squares = [
        np.column_stack([np.tile([_LAND, cloud.spacing * scale + 1], (len(at), 1)), at])
        for cloud in clouds
        for at in [pixels(cloud.positions)]
    ]
    if squares:
        paths = "\n".join([svg.tooltip("land"), *_paths(np.concatenate(squares))])
        yield svg.element("g", paths, transform=f"scale({1 / _UNITS})", stroke_linecap="square")


def _walls(clouds: list[Cloud], pixels: _Pixels, scale: float) -> Iterator[str]:
    paths: dict[Wall, list[str]] = defaultdict(list)
    for cloud in clouds:
        for wall, pieces in cloud.walls:
            ends = pixels(pieces)
            # The wall of a line is a point, and is drawn across it.
            is_point = (pieces[:, 0] == pieces[:, 1]).all(axis=1)
            ends[is_point] += np.array([[0, -0.8], [0, 0.8]]) * cloud.spacing * scale
            for (x, y), (to_x, to_y) in ends.tolist():
                paths[wall].append(f"M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}")
    for wall, lines in paths.items():
        title = svg.tooltip(f"wall: {wall.value}")
        yield svg.element("path", title, d="".join(lines), **_WALLS[wall])


def _paths(dots: Reals) -> Iterator[str]:
    """From rows of colour, diameter, x and y. A dot is a line of no length with round ends."""
    fine = dots[:, 1] < _FINEST_DOT * np.where(dots[:, 0] == _FLIP, 0.55, 1)
    cells = np.floor(dots[fine, 2:] / _FINEST_DOT)
    # A cell shows the first point that falls in it, and a flip as well if it has one.
    keys = (cells[:, 0] * 4096 + cells[:, 1]) * 2 + (dots[fine, 0] == _FLIP)
    _, firsts = np.unique(keys, return_index=True)
    shades = dots[fine, 0][firsts]
    sizes = np.where(shades == _FLIP, 0.9, 1.3) * _FINEST_DOT
    merged = np.column_stack([shades, sizes, (cells[firsts] + 0.5) * _FINEST_DOT])
    rows = np.rint(np.vstack([dots[~fine], merged]) * [1, _UNITS, _UNITS, _UNITS]).astype(np.int64)
    rows = rows[np.lexsort((rows[:, 2], rows[:, 3], rows[:, 1], rows[:, 0]))]
    for group in group_slices(rows[:, 0], rows[:, 1]):
        shade, size = rows[group.start, :2].tolist()
        moves = np.diff(rows[group, 2:], axis=0, prepend=0)
        path = ("m%d %dh0" * len(moves) % tuple(moves.ravel().tolist())).replace(" -", "-")
        yield svg.element("path", d=path, stroke=_COLOURS[shade], stroke_width=size)


def _label(number: int, name: str, core: Reals) -> Iterator[str]:
    """Left out where the domain is a sliver, as at the rim of a hemisphere."""
    narrowest = np.linalg.eigvalsh(np.cov(core.T, bias=True))[0] if len(core) > 1 else 0
    if narrowest < 4.5**2:
        return
    x, y = core.mean(axis=0).tolist()
    radius = max(4 + 2 * len(str(number)), 7)
    disc = svg.element("circle", cx=x, cy=y, r=radius, fill="#fff")
    label = svg.text(str(number), x, y + 3.3, font_size=9, text_anchor="middle")
    yield svg.element("g", svg.tooltip(name) + disc + label)
