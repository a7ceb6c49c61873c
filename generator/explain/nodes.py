"""The bytes that pass between domains, and so between nodes under any map."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..model import Points
from ..plan import Plan
from ..plan.recipes import pattern_bundles
from .traffic import UPDATE_VALUE_BYTES, point_bytes


@dataclass(frozen=True, eq=False)
class Flows:
    """For each link, in one round of each exchange and one update on each pattern."""

    sources: Points
    targets: Points
    bytes: Points  # Python's integers, since large extents could pass 64 bits

    @classmethod
    def of(cls, plan: Plan, extents: Mapping[str, int]) -> "Flows":
        rows = []
        for exchange in plan.exchanges:
            per_point = [point_bytes(layout, extents) for layout in exchange.layouts]
            rows += [
                (source, target, shape.buffer_points * per_point[shape.field])
                for source, target, shape in exchange.links
            ]
        for updated in plan.updates.patterns if plan.updates else ():
            rows += [
                (one.source, one.target, len(one.lists.htob) * UPDATE_VALUE_BYTES)
                for one in pattern_bundles(updated.pattern)
            ]
        sources, targets, sizes = np.array(rows, dtype=object).reshape(-1, 3).T
        return cls(sources.astype(np.int64), targets.astype(np.int64), sizes)

    def between_nodes(self, rank_of: Points, per_node: int) -> int:
        """Consecutive ranks share a node."""
        node_of = rank_of // per_node
        return int(self.bytes[node_of[self.sources] != node_of[self.targets]].sum())
