"""What became of an exchange's links in the host's code."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ..plan.ir import ExchangePlan, Generic, Role, Step, Walk


@dataclass(frozen=True)
class Styles:
    """The points of all links, by the kind of code that moves them."""

    runs: int = 0
    straight_line: int = 0
    tables: int = 0


@dataclass(frozen=True)
class Compiled:
    links: int
    shapes: int
    kernels: int
    statements: int
    tables: int
    table_bytes: int
    source_lines: int
    source_bytes: int
    points: dict[str, Styles]  # by role


def compiled(plan: ExchangePlan, source: str) -> Compiled:
    counts: dict[Role, Counter[str]] = {role: Counter() for role in Role}
    is_packed = bool(plan.packed)
    for shape, links in Counter(link.shape for link in plan.links).items():
        for job in shape.jobs if is_packed else ():
            counts[job.role]["tables"] += links * job.rows
        for step in shape.steps:
            for style, points in _pieces(step):
                counts[step.kernel.role][style] += links * points
    return Compiled(
        len(plan.links),
        len(plan.shapes),
        len(plan.kernels),
        sum(len(kernel.statements) for kernel in plan.kernels),
        len(plan.tables),
        sum(table.points.size * table.index_bits // 8 for table in plan.tables),
        source.count("\n"),
        len(source.encode()),
        {role.value: Styles(**styles) for role, styles in counts.items() if styles},
    )


def _pieces(step: Step) -> Iterator[tuple[str, int]]:
    kernel = step.kernel
    if isinstance(kernel, Generic):
        yield "tables" if step.table and kernel.walk is not Walk.PATCHES else "runs", step.rows
        return
    for loop in kernel.loops:
        # A sweep runs the nest once for each row of its table.
        nests = len(loop.table.points) if kernel.bounds and loop.table else 1
        for statement in loop.statements:
            if loop.table and not (kernel.bounds and loop.counts):
                style = "tables"
            else:
                style = "runs" if loop.counts or statement.span > 1 else "straight_line"
            yield style, nests * math.prod(loop.counts) * statement.span
