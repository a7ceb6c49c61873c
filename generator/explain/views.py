"""Where the points of a pattern go in a picture.

A halo point lies where its source does. So each domain is drawn smaller about its own centre, and
its halo shows in the gap that opens around it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..model import Link, Mask, Numbering, Pattern, Points, Topology
from .svg import Reals

_SAMPLES = 12
_GAP = 0.9
_SMALLEST_SCALE = 0.25
_LATITUDE = 25  # of the view of a globe; at 0 the poles would lie on its rim


@dataclass(frozen=True, eq=False)
class Cloud:
    """The points of one domain."""

    domain: int
    positions: Reals
    source: Points  # the domain that fills each point, or -1
    flipped: Mask
    spacing: float = 0

    @property
    def core(self) -> Reals:
        inner = self.positions[self.source < 0]
        return inner if len(inner) else self.positions

    def take(self, rows: Mask) -> "Cloud":
        positions, source, flipped = self.positions[rows], self.source[rows], self.flipped[rows]
        return Cloud(self.domain, positions, source, flipped, self.spacing)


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
    clouds: list[Cloud] = []
    for domain in range(len(topology.domains)):
        numbering = topology.numbering(domain).get(pattern.location, Numbering())
        clouds += _cloud(domain, numbering, incoming[domain])
    if not clouds:
        return []
    everywhere = np.concatenate([cloud.positions for cloud in clouds])
    radii = np.linalg.norm(everywhere, axis=1)
    extents = np.ptp(everywhere, axis=0)
    spanned = np.flatnonzero(extents > 1e-9 * extents.max()).tolist()
    if len(spanned) < 3:
        axes = [*spanned, *(axis for axis in range(3) if axis not in spanned)][:2]
        return [_flat("", clouds, axes)]
    if np.ptp(radii) < 1e-4 * radii.max():
        return _globe([replace(c, positions=_unit(c.positions)) for c in clouds])
    return list(_slices(clouds))


def close_up(view: View, across: int) -> View:
    """A square of that many points, at a corner of a central domain: one with flips, if any has."""
    middle = sum(view.bounds) / 2
    cloud = min(
        view.clouds,
        key=lambda c: (not c.flipped.any(), np.linalg.norm(c.core.mean(axis=0) - middle)),
    )
    marked = cloud.flipped if cloud.flipped.any() else cloud.source >= 0
    # The source that gives the fewest points is the one that meets the domain at a corner.
    sources, counts = np.unique(cloud.source[marked], return_counts=True)
    rarest = sources[counts.argmin()] if len(sources) else -1
    centre, reach = cloud.positions[cloud.source == rarest][0], across * cloud.spacing / 2
    near = (c.take((np.abs(c.positions - centre) <= reach).all(axis=1)) for c in view.clouds)
    return View(f"close to domain {cloud.domain}", [c for c in near if len(c.source)])


def _cloud(domain: int, numbering: Numbering, incoming: list[Link]) -> Iterator[Cloud]:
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
    shown[slice(None) if numbering.owned is None else numbering.owned] = True
    shown &= np.isfinite(positions).all(axis=1)
    if numbering.ids is not None:
        shown &= numbering.ids >= 0
    if shown.any():
        yield Cloud(domain, positions, source, flipped).take(shown)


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
    scale = max(_GAP * float(np.quantile(list(map(_room, clouds)), 0.25)), _SMALLEST_SCALE)
    return [
        replace(
            cloud,
            positions=cloud.core.mean(axis=0) + scale * (cloud.positions - middle),
            spacing=scale * cloud.spacing,
        )
        for cloud in clouds
        for middle in [cloud.positions.mean(axis=0)]
    ]


def _flat(caption: str, clouds: list[Cloud], axes: list[int]) -> View:
    return View(caption, _shrunk([replace(c, positions=c.positions[:, axes]) for c in clouds]))


def _slices(clouds: list[Cloud]) -> Iterator[View]:
    """Three cuts through the middle of the most central domain. Halos would hide all else."""
    centres = np.array([cloud.core.mean(axis=0) for cloud in clouds])
    central = clouds[int(np.linalg.norm(centres - centres.mean(axis=0), axis=1).argmin())].core
    through = central[np.linalg.norm(central - central.mean(axis=0), axis=1).argmin()]
    reach = 0.5 * _spacing(central)
    for across in (2, 1, 0):
        cuts = (c.take(np.abs(c.positions[:, across] - through[across]) <= reach) for c in clouds)
        cut = [cloud for cloud in cuts if len(cloud.source)]
        inhabited = [cloud for cloud in cut if (cloud.source < 0).any()]
        axes = [axis for axis in range(3) if axis != across]
        yield _flat(f"the cut at {'xyz'[across]} = {through[across]:g}", inhabited or cut, axes)


def _frame(centre: Reals) -> Reals:
    """East, north and up, as rows."""
    east = np.cross([0, 0, 1], centre) if abs(centre[2]) < 0.999 else np.cross(centre, [1, 0, 0])
    return np.array([_unit(east), np.cross(centre, _unit(east)), centre])


def _projected(points: Reals, frame: Reals) -> Reals:
    """Lambert's azimuthal projection. It keeps areas, so that dots of one size suit all of it."""
    local = points @ frame.T
    return np.asarray(local[:, :2] * np.sqrt(2 / np.maximum(1 + local[:, 2:], 1e-9)))


def _unprojected(points: Reals, frame: Reals) -> Reals:
    squares = (points**2).sum(axis=1, keepdims=True)
    local = np.hstack([points * np.sqrt(np.maximum(1 - squares / 4, 0)), 1 - squares / 2])
    return np.asarray(local @ frame)


def _direction(points: Reals) -> Reals:
    mean = points.mean(axis=0)
    return _unit(mean if np.linalg.norm(mean) > 1e-6 else points[0])


def _globe(clouds: list[Cloud]) -> list[View]:
    """Both hemispheres, or one map if the mesh is regional."""
    everywhere = np.concatenate([cloud.positions for cloud in clouds])
    centre = _direction(everywhere)
    if (everywhere @ centre).min() > 0:
        flat = [replace(c, positions=_projected(c.positions, _frame(centre))) for c in clouds]
        return [View(_caption(centre), _shrunk(flat))]

    frames = [_frame(_direction(cloud.core)) for cloud in clouds]
    flat = [
        replace(c, positions=_projected(c.positions, f))
        for c, f in zip(clouds, frames, strict=True)
    ]
    if len(clouds) == 1:
        clouds = [replace(clouds[0], spacing=_spacing(clouds[0].positions))]
    else:
        pairs = zip(_shrunk(flat), frames, strict=True)
        clouds = [replace(c, positions=_unprojected(c.positions, f)) for c, f in pairs]
    front = np.array([np.cos(np.radians(_LATITUDE)), 0, np.sin(np.radians(_LATITUDE))])
    halves = (_hemisphere(clouds, centre) for centre in (front, 0 - front))
    return [half for half in halves if half.clouds]


def _hemisphere(clouds: list[Cloud], centre: Reals) -> View:
    frame = _frame(centre)
    seen = (cloud.take(cloud.positions @ centre >= 0) for cloud in clouds)
    flat = [replace(c, positions=_projected(c.positions, frame)) for c in seen if len(c.source)]
    return View(_caption(centre), flat, rim=float(np.sqrt(2)))


def _caption(centre: Reals) -> str:
    north, east = np.degrees([np.arcsin(centre[2].clip(-1, 1)), np.arctan2(centre[1], centre[0])])
    return f"above {abs(north):.0f}°{'NS'[int(north < 0)]} {abs(east):.0f}°{'EW'[int(east < 0)]}"
