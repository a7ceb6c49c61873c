"""Each domain's global ids and their owners, as text that C and Fortran read without a library."""

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np

from .errors import InputError, Position, Source
from .model import Description, Numbering, Points, Topology
from .render.environment import BANNER
from .replacing import replace_files
from .write import not_ours

_ROWS_AT_ONCE = 65536


class _Owners:
    """The domain that owns each id. Of several, the first on the first location."""

    def __init__(self, locations: list[list[Points]]) -> None:
        """Each location has the owned ids of each domain."""
        owned_ids = [ids for location in locations for ids in location]
        domains = np.repeat(np.arange(len(owned_ids)), list(map(len, owned_ids)))
        domains %= len(locations[0])
        ids, firsts = np.unique(np.concatenate(owned_ids), return_index=True)
        # The first entry takes padding, and whatever lies below the smallest owned id.
        self._ids = np.concatenate([[-1], ids[ids >= 0]])
        self._domains = np.concatenate([[-1], domains[firsts[ids >= 0]]])

    def of(self, ids: Points) -> Points:
        places = np.searchsorted(self._ids, ids, side="right") - 1
        return np.where(self._ids[places] == ids, self._domains[places], -1)


def write_numbering(description: Description, source: Path, folder: Path) -> list[Path]:
    """Returns the files of an earlier run that it removed."""
    topology = description.topology
    owners, largest = _survey(topology)
    if not largest:
        raise InputError(
            Position(Source(str(source))),
            "the description has no global ids",
            "they come from 'mesh', or from the key 'ids' of each domain",
        )

    def path_of(location: str, domain: int) -> Path:
        return folder / f"{description.name}.{location}.{domain}.txt"

    def changed() -> Iterator[tuple[Path, bytes]]:
        for number, domain in enumerate(topology.domains):
            numberings = topology.numbering(number)
            for location in largest:
                path, size = path_of(location, number), domain.size.get(location, 0)
                rows = _rows(numberings.get(location, Numbering()), size, number, owners[location])
                data = b"".join(_lines(path, rows, largest[location]))
                if not path.exists() or path.read_bytes() != data:
                    yield path, data

    wanted = {path_of(at, number) for at in largest for number in range(len(topology.domains))}
    for path in sorted(wanted):
        if os.path.lexists(path) and not _is_ours(path):
            raise not_ours(path)
    earlier = set(folder.glob(f"{description.name}.*.txt"))
    stale = sorted(filter(_is_ours, earlier - wanted))
    replace_files(changed(), stale)
    return stale


def numbering_rows(topology: Topology, location: str) -> Callable[[int], Points] | None:
    """Gives the rows of a domain's file. None if the location has no ids."""
    owners, _ = _survey(topology)

    def rows(domain: int) -> Points:
        numbering = topology.numbering(domain).get(location, Numbering())
        size = topology.domains[domain].size.get(location, 0)
        return _rows(numbering, size, domain, owners[location])

    return rows if location in owners else None


def _survey(topology: Topology) -> tuple[Mapping[str, _Owners], Mapping[str, int]]:
    """The owners and the largest id, of each location that has ids."""
    owned_ids: dict[str, list[Points]] = {location: [] for location in topology.locations}
    largest: dict[str, int] = {}
    for domain in range(len(topology.domains)):
        numberings = topology.numbering(domain)
        for location, lists in owned_ids.items():
            numbering = numberings.get(location, Numbering())
            lists.append(np.empty(0, np.int64))
            if numbering.ids is not None:
                largest[location] = int(numbering.ids.max(initial=largest.get(location, -1)))
                if numbering.owned is not None:
                    lists[-1] = numbering.ids[numbering.owned]
    return {
        location: _Owners([owned_ids[at] for at in _owner_locations(topology, location)])
        for location in largest
    }, largest


def _owner_locations(topology: Topology, location: str) -> list[str]:
    """Across a rotated seam, an x-face's owner holds it as a y-face."""
    read = (p.partner_location for p in topology.patterns.values() if p.location == location)
    return list(dict.fromkeys([location, *filter(None, read)]))


def _rows(numbering: Numbering, size: int, domain: int, owners: _Owners) -> Points:
    ids = np.full(size, -1) if numbering.ids is None else numbering.ids
    owned = np.zeros(size, dtype=np.int64)
    if numbering.owned is not None:
        owned[numbering.owned] = 1
    orientation = np.ones(size, np.int8) if numbering.orientation is None else numbering.orientation
    return np.column_stack([ids, owned, np.where(owned, domain, owners.of(ids)), orientation])


def _lines(path: Path, rows: Points, largest: int) -> Iterator[bytes]:
    yield _banner(path) + b": points, owned, largest id; then id, owned, owner, orientation\n"
    yield b"%d %d %d\n" % (len(rows), rows[:, 1].sum(), largest)
    if not len(rows):
        yield b"\n"  # a Fortran read takes a line even if its list is empty
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        yield b"%d %d %d %d\n" * len(part) % tuple(part.ravel().tolist())


def _banner(path: Path) -> bytes:
    """It has the file's name, so that a copy under another name counts as the user's."""
    return f"# {BANNER}. ".encode() + os.fsencode(path.name)


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_banner(path)) + 1) == _banner(path) + b":"
