"""What updates need: for each compiled-in pattern its transfers, and kernels that are specialised
on its links; and table kernels for whatever the runtime plans.

The arrays of a call are not known, so the kernels come in a few variants. A field that suits none
runs on the runtime's general kernel.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from ..errors import InputError
from ..model import Axis, Description, Exchange, Field, Member, Op, Pattern, ValueType, Wire
from ..validate import Checked, validate
from .ir import ExchangePlan, Generic, Packed
from .layouts import layout_of
from .names import Symbols, exported_symbols
from .packing import pack
from .recipes import TableKernels, pack_unreached, pattern_bundles, pattern_digest

_FLOATS = (ValueType.FLOAT64, ValueType.FLOAT32)


class Variant(NamedTuple):
    """As `halogen_variant`."""

    op: Op
    type: ValueType
    is_wide: bool
    is_layered: bool
    vector: bool
    wire: Wire | None = None

    @property
    def name(self) -> str:
        form = "wide" if self.is_wide else "layered" if self.is_layered else "flat"
        return f"{form}_{self.type.value}{'_vector' * self.vector}{'_rounded' * bool(self.wire)}"

    def field(self, pattern: Pattern, sizes: tuple[int, ...]) -> Field:
        layers, width = "layers" if self.is_layered else 1, "width" if self.is_wide else 1
        order = (Axis.COMPONENT, Axis.POINT, Axis.LEVEL)
        at, location = pattern.at, pattern.location
        field = Field(self.name, at, location, self.type, layers, width, order, self.vector, sizes)
        return replace(field, wire=self.wire)


@dataclass(frozen=True, eq=False)
class PatternPlan:
    pattern: Pattern
    op: Op | None = Op.COPY  # that suits a field with no partner, if any does
    digest: int = 0
    is_signed: bool = False
    transfers: Packed | None = None  # None if only a builder gives them
    links: ExchangePlan | None = None  # with a field for each variant
    variants: tuple[Variant, ...] = ()
    unreached: Packed | None = None

    @property
    def rules(self) -> dict[str, str]:
        """What the runtime needs to refuse a field as `validate` would."""
        pattern = self.pattern
        rules = {
            "partner_location": pattern.partner_location if pattern.swaps else None,
            "component": pattern.component,
            "vector_advice": pattern.vector_advice,
            "pair_advice": pattern.pair_advice if pattern.links else None,
        }
        return {key: text for key, text in rules.items() if text}


@dataclass(frozen=True, eq=False)
class UpdatesPlan:
    patterns: tuple[PatternPlan, ...]
    table_kernels: Mapping[Variant, Mapping[str, Generic]]  # by kind

    @property
    def kernels(self) -> list[Generic]:
        return [kernel for kinds in self.table_kernels.values() for kernel in kinds.values()]


def plan_updates(
    description: Description, plan_exchange: Callable[[Checked, Exchange], ExchangePlan]
) -> UpdatesPlan | None:
    if not description.updates:
        return None
    patterns = description.updates.patterns
    return UpdatesPlan(
        tuple(_plan_pattern(description, pattern, plan_exchange) for pattern in patterns),
        dict(_table_kernels(description, patterns)),
    )


def _table_kernels(
    description: Description, patterns: tuple[Pattern, ...]
) -> Iterator[tuple[Variant, Mapping[str, Generic]]]:
    symbols = Symbols(exported_symbols(description))
    fills = any(pattern.find_unreached for pattern in patterns)
    for op in (Op.COPY, Op.ADD):
        kernels = TableKernels(op, symbols)
        kinds: list[tuple[ValueType, Wire | None]] = [(one, None) for one in _FLOATS]
        kinds += [(ValueType.FLOAT64, Wire.FLOAT32)] * (op is Op.COPY)
        for (value_type, wire), is_wide in product(kinds, (False, True)):
            variant = Variant(op, value_type, is_wide, is_layered=True, vector=True, wire=wire)
            layout = layout_of(variant.field(patterns[0], ()))
            yield variant, kernels.of(layout, vector=True, fills=fills)


def _variants(op: Op, is_signed: bool) -> tuple[Variant, ...]:
    """A flat field has kernels of its own, since the others ask for the next layer's lines."""
    return tuple(
        Variant(op, value_type, is_wide, is_layered, vector)
        for vector in (False, True)[: 1 + is_signed]
        for value_type in (_FLOATS if op is Op.COPY else _FLOATS[:1])
        for is_wide, is_layered in ((False, False), (False, True), (True, True))
    )


def _plan_pattern(
    description: Description,
    pattern: Pattern,
    plan_exchange: Callable[[Checked, Exchange], ExchangePlan],
) -> PatternPlan:
    topology = description.topology
    if not topology.domains:
        return PatternPlan(pattern)
    bundles, sizes = pattern_bundles(pattern), topology.sizes(pattern.location)
    is_signed = any(bundle.lists.is_signed for bundle in bundles)
    digest = pattern_digest(topology, pattern) if description.takes_builder else 0
    planned = PatternPlan(pattern, None, digest, is_signed, pack("transfers", bundles, sizes))
    planned = replace(planned, unreached=pack_unreached("unreached", topology, pattern))
    alone = replace(topology, patterns={pattern.name: pattern})
    # A pattern that can't be copied joins copies of a point, and is there for sums.
    for op in (Op.COPY, Op.ADD):
        variants = _variants(op, is_signed and pattern.takes_lone_vectors)
        members = tuple(Member(one.field(pattern, sizes), pattern, pattern.at) for one in variants)
        exchange = Exchange(f"update_{pattern.name}", pattern.at, members, op, serves_updates=True)
        hidden = Description(description.name, alone, (), (exchange,), description.index_base)
        with suppress(InputError):
            links = plan_exchange(validate(hidden), exchange)
            planned = replace(planned, op=op)
            return planned if links.packed else replace(planned, links=links, variants=variants)
    return planned
