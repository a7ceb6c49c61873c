"""Meshes that the model gives at start-up. These only take notes, which `Context` checks, so that a
mistake on one rank raises on all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import ArgumentError
from .groups import Side

T = TypeVar("T")
Facts = Mapping[str, Any]

_SIDES = get_args(Side)
_WALLS = {None: 0, "mirror": 1, "nearest": 2}
_FOLDS = {None: 0, "north": 1, "poles": 3}
_PIVOTS = {"F": 0, "T": 1}


def choice(choices: Mapping[Any, T], name: object, option: str) -> T:
    try:
        return choices[name]
    except (KeyError, TypeError):
        raise ArgumentError(f"`{option}` is {name!r}, but must be one of {list(choices)}") from None


def _array(values: ArrayLike, what: str) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ArgumentError(f"{what} must form an array: {error}") from None


def integers(
    values: ArrayLike, what: str, count: int | None = None, kind: type = np.int32
) -> NDArray[Any]:
    """As a list for C. With a `count`, one value stands for so many."""
    given = _array(values, what)
    if given.size and given.dtype.kind not in "iub":
        raise ArgumentError(f"{what} must be integers, not {given.dtype}")
    if count is not None and given.ndim == 0:
        given = np.full(count, given)
    if count is not None and given.size != count:
        raise ArgumentError(f"{what} must have {count} values, not {given.size}")
    found: NDArray[Any] = given.astype(kind).ravel()
    if (found != given.ravel()).any():
        raise ArgumentError(f"{what} must fit in {8 * found.itemsize} bits")
    return found


def _number(value: int, what: str) -> int:
    return int(integers(value, what, 1)[0])


def _points(values: ArrayLike, what: str) -> NDArray[Any]:
    if _array(values, what).dtype == bool:
        raise ArgumentError(f"{what} must be indices, not a mask")
    return integers(values, what)


def _optional(values: ArrayLike | None, what: str, count: int) -> NDArray[Any] | None:
    return None if values is None else integers(values, what, count)


def _copy(values: ArrayLike | None) -> Any:
    with suppress(ValueError):  # which `Context` raises on all ranks
        return None if values is None else np.asarray(values).copy()
    return values


class Ids(NamedTuple):
    pattern: str
    domain: int
    ids: Any
    owned: Any
    orientation: Any


@dataclass
class Grid:
    """A Cartesian grid, for `mesh: {kind: runtime_grid}`. Every rank gives the same settings, which
    are the keys of the Cartesian kind, and then its own blocks. The first axis is x."""

    size: Sequence[int]
    _: KW_ONLY
    halo: int | Sequence[int] = 1
    periodic: bool | Sequence[bool] = False
    fold: Literal["north", "poles"] | None = None
    pivot: Literal["F", "T"] = "F"
    walls: Mapping[str, Literal["mirror", "nearest"]] = field(default_factory=dict)
    block_size: Sequence[int] | None = None
    symmetric: bool = True
    corners: bool = True
    index_base: int = 0
    _blocks: list[tuple[ArrayLike, ArrayLike]] = field(default_factory=list, init=False)

    def block(self, first: ArrayLike, count: ArrayLike) -> None:
        """This rank holds the block with `count` cells from the cell `first`."""
        self._blocks.append((_copy(first), _copy(count)))

    def _has_domains(self) -> bool:
        return bool(self._blocks)

    def _tell(self, builder: Any, facts: Facts) -> list[Ids]:
        if not (axes := facts["axes"]):
            raise ArgumentError("a Grid needs a description with `mesh: {kind: runtime_grid}`")
        members: dict[str, object] = {
            name: [*integers(0 if value is None else value, f"`{name}`", axes), *[0] * (3 - axes)]
            for name in ("size", "halo", "periodic", "block_size")
            for value in [getattr(self, name)]
        }
        if not isinstance(self.walls, Mapping):
            raise ArgumentError("`walls` must be a dict, such as {'south': 'mirror'}")
        for side in self.walls:
            choice(dict.fromkeys(_SIDES), side, "walls")
        members |= {side: choice(_WALLS, self.walls.get(side), side) for side in _SIDES}
        pivot = choice(_PIVOTS, self.pivot, "pivot")
        if pivot and self.fold != "north":
            raise ArgumentError("`pivot` needs `fold='north'`")
        members["fold"] = choice(_FOLDS, self.fold, "fold") + pivot
        members |= {"nonsymmetric": not self.symmetric, "without_corners": not self.corners}
        builder.grid(members)
        for first, count in self._blocks:
            builder.block(integers(first, "`first`", axes), integers(count, "`count`", axes))
        return []


@dataclass
class Lists:
    """Any mesh, for `mesh: {kind: runtime}`. Each rank gives what it knows of its own domains,
    which are numbered from 0 across all ranks. Arrays are copied, in C order."""

    index_base: int = 0
    _points: list[tuple[int, str, int]] = field(default_factory=list, init=False)
    _halves: list[Callable[[Any], None]] = field(default_factory=list, init=False)
    _ids: list[Ids] = field(default_factory=list, init=False)

    def points(self, domain: int, location: str, count: int) -> None:
        """This rank holds `domain`, which has `count` points on `location`."""
        self._points.append((domain, location, count))

    def send(
        self, pattern: str, source: int, target: int, points: ArrayLike, *, swap: bool = False
    ) -> None:
        """The points that this rank's domain `source` sends to the domain `target`."""
        points = _copy(points)

        def tell(builder: Any) -> None:
            htob = _points(points, f"the points that {source} sends to {target}")
            ends = _number(source, "`source`"), _number(target, "`target`")
            builder.send(pattern, *ends, swap, htob)

        self._halves.append(tell)

    def receive(
        self,
        pattern: str,
        source: int,
        target: int,
        points: ArrayLike,
        sign: ArrayLike | None = None,
        *,
        swap: bool = False,
    ) -> None:
        """The points of this rank's domain `target` that the domain `source` fills."""
        points, sign = _copy(points), _copy(sign)

        def tell(builder: Any) -> None:
            btoh = _points(points, f"the points that {target} receives from {source}")
            ends = _number(source, "`source`"), _number(target, "`target`")
            builder.receive(pattern, *ends, swap, btoh, _optional(sign, "`sign`", len(btoh)))

        self._halves.append(tell)

    def ids(
        self,
        pattern: str,
        domain: int,
        ids: ArrayLike,
        owned: ArrayLike | None = None,
        orientation: ArrayLike | None = None,
    ) -> None:
        """The global id of each of the domain's points, in place of `points`, `send` and `receive`.

        With `owned`, a flag for each point, the pattern leads from each owner to the other copies.
        Without, it joins each copy with every other. A negative id joins nothing.
        """
        self._ids.append(Ids(pattern, domain, _copy(ids), _copy(owned), _copy(orientation)))

    def _has_domains(self) -> bool:
        return bool(self._points or self._halves or self._ids)

    def _checked_ids(self) -> Iterator[Ids]:
        for given in self._ids:
            of = f"of domain {given.domain}"
            ids = integers(given.ids, f"the ids {of}", kind=np.int64)
            owned = _optional(given.owned, f"the flags `owned` {of}", len(ids))
            if owned is not None and (owned & ~1).any():
                raise ArgumentError(f"`owned` {of} must be a flag for each point, not indices")
            orientation = _optional(given.orientation, f"`orientation` {of}", len(ids))
            yield Ids(given.pattern, _number(given.domain, "`domain`"), ids, owned, orientation)

    def _tell(self, builder: Any, facts: Facts) -> list[Ids]:
        """Returns the ids as it has checked them."""
        counts = {}
        for domain, location, count in self._points:
            counts[domain, location] = count
            builder.points(_number(domain, "`domain`"), location, _number(count, "`count`"))
        checked = list(self._checked_ids())
        for given in checked:
            place = given.domain, choice(facts["locations"], given.pattern, "pattern")
            if place not in counts:
                counts[place] = len(given.ids)
                builder.points(*place, len(given.ids))
            if counts[place] != len(given.ids):
                raise ArgumentError(
                    f"domain {given.domain} has {counts[place]} points on {place[1]}, "
                    f"but {len(given.ids)} ids"
                )
            builder.ids(*given)
        for tell in self._halves:
            tell(builder)
        return checked
