"""Links between the points that hold the same global id."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import group_slices
from ..model import Link, Mask, Numbering, Points, Signs


@dataclass(frozen=True, eq=False)
class Copies:
    """Points of all domains on one location, without padding, by domain and then point."""

    id: Points
    domain: Points
    point: Points
    orientation: Signs
    owned: Mask

    @classmethod
    def of(cls, numberings: Sequence[Numbering]) -> "Copies":
        columns = []
        for domain, numbering in enumerate(numberings):
            ids = numbering.ids if numbering.ids is not None else np.empty(0, np.int64)
            points = np.flatnonzero(ids >= 0)
            signs = numbering.orientation
            owned = np.zeros(len(ids), dtype=np.bool_)
            if numbering.owned is not None:
                owned[numbering.owned] = True
            columns.append(
                (
                    ids[points],
                    np.full(len(points), domain),
                    points,
                    np.ones(len(points), np.int8) if signs is None else signs[points],
                    owned[points],
                )
            )
        return cls(*(np.concatenate(column) for column in zip(*columns, strict=True)))

    def links_from_owners(self, wanted: Mask | None = None) -> tuple[Link, ...]:
        """Fills the `wanted` copies, or all, that are not owned. Every id must have one owner."""
        owners = np.flatnonzero(self.owned)
        owners = owners[np.argsort(self.id[owners])]
        targets = np.flatnonzero(~self.owned if wanted is None else wanted & ~self.owned)
        return self.links(owners[np.searchsorted(self.id[owners], self.id[targets])], targets)

    def links(self, sources: Points, targets: Points) -> tuple[Link, ...]:
        """A link for each pair of domains, with a transfer from each source to its target."""
        order = np.lexsort((sources, targets, self.domain[sources], self.domain[targets]))
        sources, targets = sources[order], targets[order]
        sender, receiver = self.domain[sources], self.domain[targets]
        htob, btoh = self.point[sources], self.point[targets]
        sign = self.orientation[sources] * self.orientation[targets]
        return tuple(
            Link(int(sender[s.start]), int(receiver[s.start]), htob[s], btoh[s], sign[s])
            for s in group_slices(sender, receiver)
        )
