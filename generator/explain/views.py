"""Where the points of a pattern go in a picture.

A halo point lies where its source does. So each domain is drawn smaller about its own centre, and
its halo shows in the gap that opens around it. Its walls move with it, and land keeps its size.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..grids import Reals, Wall
from ..model import Link, Mask, Numbering, Pattern, Points, Topology

LAND = -1
_SAMPLES = 12
_GAP = 0.9
_SMALLEST_SCALE = 0.25
_LATITUDE = 25  # of the view of a globe; at 0 the poles would lie on its rim


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points of one domain, or the cells of an omitted block."""

    domain: int  # or LAND
    positions: Reals
    source: Points  # the domain that fills each point, or -1
    flipped: Mask
    spacing: float = 0
    walls: tuple[tuple[Wall, Reals], ...] = ()  # each piece is a pair of ends

    @property
    def core(self) -> Reals:
        inner = self.positions[self.source < 0]
        return inner if len(inner) else self.positions

    def take(self, rows: Mask) -> "Cloud":
        positions, source, flipped = self.positions[rows], self.source[rows], self.flipped[rows]
        return replace(self, positions=positions, source=source, flipped=flipped)

    def with_walls(self, change: Callable[[Reals], Reals]) -> "Cloud":
        return replace(self, walls=tuple((wall, change(pieces)) for wall, pieces in self.walls))

    def moved(self, move: Callable[[Reals], Reals]) -> "Cloud":
        """`move` takes positions along its last axis."""
        return replace(self.with_walls(move), positions=move(self.positions))

    def cut(self, axis: int, at: float, reach: float) -> "Cloud":
        """A slice of a volume, with the walls that cross it."""

        def crossing(pieces: Reals) -> Reals:
            low, high = pieces[:, :, axis].T
            return np.asarray(pieces[(low < high) & (low <= at + reach) & (at - reach <= high)])

        return self.take(np.abs(self.positions[:, axis] - at) <= reach).with_walls(crossing)


@dataclass(frozen=True, eq=False)
class View:
    caption: str
    clouds: list[Cloud]  # with two coordinates
    rim: float | None = None  # the radius of a hemisphere

    @cached_property
    def bounds(self) -> tuple[Reals, Reals]:
        if self.rim:
            return np.full(2, -self.rim), np.full(2, self.rim)
        low = np.min([c.positions.min(axis=0) - c.spacing for c in self.clouds], axis=0)
        return low, np.max([c.positions.max(axis=0) + c.spacing for c in self.clouds], axis=0)

    def dot_pixels(self, width: float, height: float) -> float:
        low, high = self.bounds
        scale = (np.array([width, height]) / (high - low)).min()
        return float(scale * np.median([cloud.spacing for cloud in self.clouds]))


def views(topology: Topology, pattern: Pattern) -> list[View]:
    """Empty where the pattern's location has no coordinates."""
    incoming: dict[int, list[Link]] = defaultdict(list)
    for link in pattern.links:
        incoming[link.target].append(link)
    scenery = topology.frame.scenery if topology.frame else None
    clouds: list[Cloud] = []
    for domain in range(len(topology.domains)):
        numbering = topology.numbering(domain).get(pattern.location, Numbering())
        walls = tuple(one for one in scenery.walls(domain) if len(one[1])) if scenery else ()
        clouds += _cloud(domain, numbering, incoming[domain], walls)
    if not clouds:
        return []
    for cells in scenery.land() if scenery else ():
        clouds.append(Cloud(LAND, cells, np.full(len(cells), -1), np.zeros(len(cells), np.bool_)))
    everywhere = np.concatenate([cloud.positions for cloud in clouds])
    radii = np.linalg.norm(everywhere, axis=1)
    extents = np.ptp(everywhere, axis=0)
    spanned = np.flatnonzero(extents > 1e-9 * extents.max()).tolist()
    if len(spanned) < 3:
        *axes, across = [*spanned, *(axis for axis in range(3) if axis not in spanned)]
        if topology.frame and topology.frame.axis_count == 3:
            clouds = [cloud.cut(across, everywhere[0, across], 0) for cloud in clouds]
        return [_flat("", clouds, axes)]
    if np.ptp(radii) < 1e-4 * radii.max():
        return _globe([cloud.moved(_unit) for cloud in clouds])
    return list(_slices(clouds))


def close_up(view: View, across: int) -> View:
    """A square of that many points, at a corner of a central domain: one with flips, if any has."""
    middle = sum(view.bounds) / 2
    cloud = min(
        _at_sea(view.clouds),
        key=lambda c: (not c.flipped.any(), np.linalg.norm(c.core.mean(axis=0) - middle)),
    )
    marked = cloud.flipped if cloud.flipped.any() else cloud.source >= 0
    # The source that gives the fewest points is the one that meets the domain at a corner.
    sources, counts = np.unique(cloud.source[marked], return_counts=True)
    rarest = sources[counts.argmin()] if len(sources) else -1
    centre, reach = cloud.positions[cloud.source == rarest][0], across * cloud.spacing / 2
    low, high = centre - reach, centre + reach

    def within(pieces: Reals) -> Reals:
        meets = ((pieces.max(axis=1) >= low) & (pieces.min(axis=1) <= high)).all(axis=1)
        return np.asarray(pieces[meets].clip(low, high))

    near = (
        c.take((np.abs(c.positions - centre) <= reach).all(axis=1)).with_walls(within)
        for c in view.clouds
    )
    return View(f"close to domain {cloud.domain}", [c for c in near if len(c.source)])


def _at_sea(clouds: list[Cloud]) -> list[Cloud]:
    return [cloud for cloud in clouds if cloud.domain != LAND]


def _cloud(
    domain: int, numbering: Numbering, incoming: list[Link], walls: tuple[tuple[Wall, Reals], ...]
) -> Iterator[Cloud]:
    positions = numbering.coordinates
    if positions is None or not len(positions):
        return
    source = np.full(len(positions), -1)
    flipped = np.zeros(len(positions), dtype=np.bool_)
    for link in incoming:
        source[link.btoh] = link.source
        if link.sign is not None:
            flipped[link.btoh[link.sign < 0]] = True
    shown = source >= 0
    # A mosaic has no coordinates beyond a wall, so the halo there would hide the domain.
    for link in (k for k in incoming if walls and k.source == domain and not k.swap):
        shown[link.btoh] = (positions[link.btoh] != positions[link.htob]).any(axis=1)
    shown[slice(None) if numbering.owned is None else numbering.owned] = True
    shown &= np.isfinite(positions).all(axis=1)
    if numbering.ids is not None:
        shown &= numbering.ids >= 0
    if shown.any():
        yield Cloud(domain, positions, source, flipped, walls=walls).take(shown)


def _unit(vectors: Reals) -> Reals:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-300))


def _spacing(points: Reals) -> float:
    """A typical distance to the nearest other point, or 0."""
    nearest = []
    for sample in points[:: max(len(points) // _SAMPLES, 1)]:
        squares = ((points - sample) ** 2).sum(axis=1)
        apart = squares[squares > 1e-12 * squares.max()]
        nearest += [apart.min()] if len(apart) else []
    return float(np.sqrt(sorted(nearest)[len(nearest) // 2])) if nearest else 0


def _room(cloud: Cloud) -> float:
    """The scale at which a flat domain with its halo is nowhere wider than it was without."""
    angles = np.linspace(0, np.pi, 8, endpoint=False)
    directions = np.array([np.cos(angles), np.sin(angles)])
    inner, whole = (np.ptp(p @ directions, axis=0) for p in (cloud.core, cloud.positions))
    return float(((inner + cloud.spacing) / (whole + cloud.spacing)).min())


def _shrunk(clouds: list[Cloud]) -> list[Cloud]:
    """Flat domains, all at one scale, each with its middle where that of its core was."""
    spacings = [_spacing(cloud.positions) for cloud in clouds]
    usual = max(spacings) or 1
    clouds = [replace(c, spacing=s or usual) for c, s in zip(clouds, spacings, strict=True)]
    # A few odd domains may overlap their neighbours, and so not shrink all others to specks.
    scale = max(_GAP * float(np.quantile(list(map(_room, _at_sea(clouds))), 0.25)), _SMALLEST_SCALE)

    def shrink(cloud: Cloud) -> Cloud:
        centre, middle = cloud.core.mean(axis=0), cloud.positions.mean(axis=0)
        smaller = cloud.moved(lambda positions: centre + scale * (positions - middle))
        return replace(smaller, spacing=scale * cloud.spacing)

    return [cloud if cloud.domain == LAND else shrink(cloud) for cloud in clouds]


def _flat(caption: str, clouds: list[Cloud], axes: list[int]) -> View:
    return View(caption, _shrunk([cloud.moved(lambda p: p[..., axes]) for cloud in clouds]))


def _slices(clouds: list[Cloud]) -> Iterator[View]:
    """Three cuts through the middle of the most central domain. Halos would hide all else."""
    sea = _at_sea(clouds)
    centres = np.array([cloud.core.mean(axis=0) for cloud in sea])
    central = sea[int(np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin())].core
    through = central[np.linalg.norm(central - central.mean(axis=0), axis=1).argmin()]
    reach = 0.5 * _spacing(central)
    for across in (2, 1, 0):
        cuts = (cloud.cut(across, through[across], reach) for cloud in clouds)
        cut = [cloud for cloud in cuts if len(cloud.source)]
        inhabited = [cloud for cloud in cut if (cloud.source < 0).any()]
        axes = [axis for axis in range(3) if axis != across]
        yield _flat(
            f"the cut at {'xyz'[across]} = {through[across]:g}",
            inhabited if _at_sea(inhabited) else cut,
            axes,
        )


def _frame(centre: Reals) -> Reals:
    """East, north and up, as rows."""
    east = np.cross([0, 0, 1], centre) if abs(centre[2]) < 0.999 else np.cross(centre, [1, 0, 0])
    return np.array([_unit(east), np.cross(centre, _unit(east)), centre])


def _projected(points: Reals, frame: Reals) -> Reals:
    """Lambert's azimuthal projection. It keeps areas, so that dots of one size suit all of it."""
    local = points @ frame.T
    return np.asarray(local[..., :2] * np.sqrt(2 / np.maximum(1 + local[..., 2:], 1e-9)))


def _unprojected(points: Reals, frame: Reals) -> Reals:
    squares = (points**2).sum(axis=-1, keepdims=True)
    local = np.concatenate([points * np.sqrt(np.maximum(1 - squares / 4, 0)), 1 - squares / 2], -1)
    return np.asarray(local @ frame)


def _direction(points: Reals) -> Reals:
    mean = points.mean(axis=0)
    return _unit(mean if np.linalg.norm(mean) > 1e-6 else points[0])


def _globe(clouds: list[Cloud]) -> list[View]:
    """Both hemispheres, or one map if the mesh is regional."""
    everywhere = np.concatenate([cloud.positions for cloud in clouds])
    centre = _direction(everywhere)
    if (everywhere @ centre).min() > 0:
        flat = [c.moved(partial(_projected, frame=_frame(centre))) for c in clouds]
        return [View(_caption(centre), _shrunk(flat))]

    frames = [_frame(_direction(cloud.core)) for cloud in clouds]
    flat = [c.moved(partial(_projected, frame=f)) for c, f in zip(clouds, frames, strict=True)]
    if len(clouds) == 1:
        clouds = [replace(clouds[0], spacing=_spacing(clouds[0].positions))]
    else:
        pairs = zip(_shrunk(flat), frames, strict=True)
        clouds = [c.moved(partial(_unprojected, frame=f)) for c, f in pairs]
    front = np.array([np.cos(np.radians(_LATITUDE)), 0, np.sin(np.radians(_LATITUDE))])
    halves = (_hemisphere(clouds, centre) for centre in (front, 0 - front))
    return [half for half in halves if half.clouds]


def _hemisphere(clouds: list[Cloud], centre: Reals) -> View:
    frame = _frame(centre)
    seen = (
        cloud.take(cloud.positions @ centre >= 0).with_walls(
            lambda pieces: pieces[(pieces @ centre >= 0).all(axis=1)]
        )
        for cloud in clouds
    )
    flat = [c.moved(partial(_projected, frame=frame)) for c in seen if len(c.source)]
    return View(_caption(centre), flat, rim=float(np.sqrt(2)))


def _caption(centre: Reals) -> str:
    north, east = np.degrees([np.arcsin(centre[2].clip(-1, 1)), np.arctan2(centre[1], centre[0])])
    return f"above {abs(north):.0f}°{'NS'[int(north < 0)]} {abs(east):.0f}°{'EW'[int(east < 0)]}"
