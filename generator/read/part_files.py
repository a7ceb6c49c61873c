"""Part files, as METIS, Scotch, SCHISM and ADCIRC write them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import limits
from ..errors import InputError, Position, counted, warn
from ..meshes.unstructured import Partition
from ..model import Locator, Points
from .list_files import read_list_file

_COUNT_IN_NAME = re.compile(r"\.[en]?part\.([0-9]{1,6})$")


@dataclass(frozen=True)
class PartFile:
    path: Path
    at: Position  # where the description names it
    location: str  # whose points it parts
    counts: Mapping[str, int]  # the mesh's points on each location that a file may part

    def read(self, parts: int | None, base: int | None) -> Partition:
        """The last parts may be empty, so `parts`, or else METIS's name for the file, says how
        many there are. `base` is the file's number for the first, if the description states it."""
        owner, locate = self._owners()
        in_name = _COUNT_IN_NAME.search(self.path.name)
        named = int(in_name[1]) if in_name else 0
        if base is None and parts is None and owner.min() == 1 and named in (0, owner.max()):
            raise InputError(
                self.at,
                f"the parts in {self.path} seem to count from 1, since none is 0",
                f"add 'partition_base: 1', or 'parts: {owner.max() + 1}' if part 0 is empty",
            )
        first, limit = base or 0, parts or limits.DOMAINS
        for point in np.flatnonzero((owner < first) | (owner >= first + limit))[:1].tolist():
            from_one = base is None and owner.min() == 1 and owner.max() == limit
            raise InputError(
                locate(point),
                f"part {owner[point]} is out of range: "
                f"parts count from {first} to {first + limit - 1}",
                "if they count from 1, add 'partition_base: 1'" if from_one else None,
            )
        owner = owner - first
        return Partition(owner, parts or max(named, int(owner.max()) + 1))

    def _owners(self) -> tuple[Points, Locator]:
        listed, locate, line_lengths = read_list_file(self.path, self.at)
        values, count = listed.ravel(), self.counts[self.location]
        in_rows = max(line_lengths, default=0) == 2 or listed.shape[1:] == (2,)
        header = len(values) % 2
        if len(values) == count:
            if in_rows and count > 2 and _is_numbering(values[header::2]):
                warn(
                    self.at,
                    f"{self.path} is read as {count} parts, "
                    f"but looks like {count // 2} rows of a number and its part",
                    "if it is, it was made for a smaller mesh",
                )
            return values, locate
        is_counted = len(values) and values[0] == count
        if is_counted and len(values) == 2 * count + 1:
            return self._numbered(values[1:], lambda index: locate(index + 1))
        if in_rows and len(values) == 2 * count:
            return self._numbered(values, locate)
        if is_counted and len(values) == count + 1 and not in_rows:
            return values[1:], lambda index: locate(index + 1)
        if in_rows:
            raise self._wrong_length(len(values) // 2, "row")
        raise self._wrong_length(len(values), "value")

    def _numbered(self, rows: Points, locate: Locator) -> tuple[Points, Locator]:
        """Each row has a point's number, from 0 or 1, and its part. They come in any order."""
        numbers, parts = rows[::2], rows[1::2]
        first = int(0 not in numbers)
        last = first + len(numbers) - 1
        advice = f"in a part file with two columns, a row is a {self.location} and then its part"
        for row in np.flatnonzero((numbers < first) | (numbers > last))[:1].tolist():
            message = f"{self.location} {numbers[row]} is out of range: {first} to {last}"
            raise InputError(locate(2 * row), message, advice)
        order = np.argsort(numbers, kind="stable")
        for row in order[1:][np.diff(numbers[order]) == 0][:1].tolist():
            message = f"{self.location} {numbers[row]} is listed twice"
            raise InputError(locate(2 * row), message, advice)
        return parts[order], lambda point: locate(2 * int(order[point]) + 1)

    def _wrong_length(self, found: int, unit: str) -> InputError:
        count = self.counts[self.location]
        points = f"{count} vertices" if self.location == "vertex" else counted(count, "cell")
        advice = f"it needs one part for each {self.location}, alone or after its number"
        for other in (name for name, length in self.counts.items() if length == found):
            advice = f"that is one for each {other}: if it parts those, add 'partition_of: {other}'"
        return InputError(
            self.at,
            f"the partition has the wrong length: {self.path} has {counted(found, unit)}, "
            f"but the mesh has {points}",
            advice,
        )


def _is_numbering(numbers: Points) -> bool:
    return any(
        np.array_equal(np.sort(numbers), first + np.arange(len(numbers))) for first in (0, 1)
    )
