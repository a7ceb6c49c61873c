"""A description as typed, immutable values. All point indices here count from 0."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import Position
from .grids import Frame, Rule

FORMAT = 1

Points = NDArray[np.int64]
Signs = NDArray[np.int8]
Mask = NDArray[np.bool_]
Locator = Callable[[int], Position]
"""Where an item of a list was written."""

Extent = int | str
"""A number, or the name of one that the model passes at run time."""


class ValueType(Enum):
    FLOAT64 = "float64"
    FLOAT32 = "float32"
    INT32 = "int32"
    INT64 = "int64"
    INT16 = "int16"
    INT8 = "int8"
    LOGICAL = "logical"  # Fortran's default, which has 32 bits
    COMPLEX128 = "complex128"
    COMPLEX64 = "complex64"

    @property
    def part(self) -> "ValueType":
        """The type of a complex value's two parts. Any other value is its own only part."""
        floats = {ValueType.COMPLEX128: ValueType.FLOAT64, ValueType.COMPLEX64: ValueType.FLOAT32}
        return floats.get(self, self)

    @property
    def is_complex(self) -> bool:
        return self.part is not self

    @property
    def part_count(self) -> int:
        return 2 if self.is_complex else 1


class Wire(Enum):
    """What a copy rounds a field's values to, so that its messages are shorter."""

    FLOAT32 = "float32"


class Fill(NamedTuple):
    """What a copy sets a field's unreached points to."""

    value: bool | int | float | str  # as JSON has it, with a text for what is not finite
    bits: int  # of one value of the field's type, or of each part of a complex one


class Axis(Enum):
    POINT = "point"
    LEVEL = "level"
    BLOCK = "block"  # only with `nproma`, where POINT counts within a block
    COMPONENT = "component"


class Op(Enum):
    COPY = "copy"
    ADD = "add"
    MUL = "mul"
    MIN = "min"
    MAX = "max"


@dataclass(frozen=True, eq=False, slots=True)
class Link:
    source: int
    target: int
    htob: Points
    btoh: Points
    sign: Signs | None = None  # None means all +1
    htob_at: Locator | None = None
    btoh_at: Locator | None = None
    swap: bool = False  # `htob` is in the array of the field's partner

    def moved_to(self, target: int) -> "Link":
        """The same lists, between domains whose numbers are as far apart."""
        source = self.source + target - self.target
        return Link(source, target, self.htob, self.btoh, self.sign, swap=self.swap)


@dataclass(frozen=True, eq=False)
class Pattern:
    """A mesh offers more patterns than most descriptions use, so links are built on demand."""

    name: str
    location: str
    at: Position
    build: Callable[[], tuple[Link, ...]]
    written: bool = False  # by the user, so it is checked even if no exchange uses it
    partner_location: str | None = None  # of the `htob` of its swapping links, if that is stated
    vector_advice: str | None = None  # set if it lacks the signs that a vector needs
    pair_advice: str | None = None  # set if it crosses a rotated seam without swapping
    component: str | None = None  # set if its signs suit only this component of a vector
    family: tuple[
        str, ...
    ] = ()  # if computed: the same halo's patterns for each axis, then scalars
    rule: Rule | None = None  # set on a structured mesh, unless it has links of the user's
    find_unreached: Callable[[], Mapping[int, Points]] | None = None  # None if they are unknown

    @cached_property
    def links(self) -> tuple[Link, ...]:
        return self.build()

    @cached_property
    def unreached(self) -> Mapping[int, Points]:
        """By domain and ascending: the halo points that no transfer reaches, which `fill` sets."""
        return self.find_unreached() if self.find_unreached else {}

    @cached_property
    def swaps(self) -> bool:
        return any(link.swap and len(link.htob) for link in self.links)

    @property
    def takes_lone_vectors(self) -> bool:
        """A written pattern means what its links say. On a computed one that swaps, a u with no
        partner would take the neighbour's u."""
        return not self.vector_advice and (self.written or not self.swaps)


@dataclass(frozen=True)
class Domain:
    name: str
    size: Mapping[str, int]
    shape: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Numbering:
    """How one domain's points on one location relate to the whole mesh."""

    ids: Points | None = None  # -1 for padding
    owned: Points | None = None
    orientation: Signs | None = None
    coordinates: NDArray[np.float64] | None = None


@dataclass(frozen=True, eq=False)
class Topology:
    domains: tuple[Domain, ...]  # none if only a builder gives them, at run time
    locations: tuple[str, ...]
    patterns: Mapping[str, Pattern]
    numbering: Callable[[int], Mapping[str, Numbering]]  # of a domain, by location
    frame: Frame | None = None  # of a structured mesh

    def sizes(self, location: str) -> tuple[int, ...]:
        return tuple(domain.size.get(location, 0) for domain in self.domains)


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    at: Position
    location: str
    type: ValueType
    levels: Extent
    components: Extent
    order: tuple[Axis, ...]  # fastest first
    vector: bool  # true of any component
    sizes: tuple[int, ...]  # points per domain
    partner: str | None = None
    nproma: Extent | None = None  # the points in a block, if the field is blocked
    size: int | None = None  # if one was stated for all domains
    pairs_components: bool = False  # its first two are each other's partner
    wire: Wire | None = None
    fill: Fill | None = None
    vector_components: tuple[bool, ...] = ()  # if `vector` was given for each

    @property
    def is_split(self) -> bool:
        """Whether each component is a member of its own in an exchange."""
        return self.pairs_components or bool(self.vector_components)

    def is_rounded_by(self, op: Op) -> bool:
        """The adjoint of a copy that rounds adds in full precision."""
        return self.wire is not None and op is Op.COPY

    @property
    def extents(self) -> tuple[Extent, ...]:
        return (self.levels, self.components, self.nproma or 1)

    @property
    def long_axes(self) -> tuple[Axis, ...]:
        """The order, without a level or a component that is the only one."""
        lengths = {Axis.LEVEL: self.levels, Axis.COMPONENT: self.components}
        return tuple(axis for axis in self.order if lengths.get(axis) != 1)


@dataclass(frozen=True, eq=False)
class Member:
    """A field as it takes part in an exchange, or one component of a field that is split."""

    field: Field
    pattern: Pattern
    at: Position
    component: int | None = None

    @property
    def name(self) -> str:
        return self.field.name + ("" if self.component is None else f"[{self.component}]")

    @property
    def partner(self) -> str | None:
        """The name of the other member of its pair."""
        if self.field.pairs_components and self.component in (0, 1):
            return f"{self.field.name}[{1 - self.component}]"
        return self.field.partner

    @property
    def vector(self) -> bool:
        """Unless each has its own flag, components beyond the pair are scalars."""
        if self.field.vector_components:
            return self.field.vector_components[self.component or 0]
        return self.field.vector and (self.component or 0) < 2


@dataclass(frozen=True, eq=False)
class Exchange:
    name: str
    at: Position
    members: tuple[Member, ...]
    op: Op = Op.COPY
    reverse: bool = False
    adjoint_of: str | None = None  # an adjoint also sets its sources to +0
    serves_updates: bool = False  # it is not declared, and its arrays get their lengths at the call

    @property
    def fields(self) -> tuple[Field, ...]:
        """In the order of start's arguments."""
        return tuple(dict.fromkeys(member.field for member in self.members))

    def sets_unreached(self, field: Field) -> bool:
        """A copy that is not reversed fills them, and its adjoint clears them."""
        is_forward = self.reverse if self.adjoint_of else self.op is Op.COPY and not self.reverse
        return is_forward and field.fill is not None

    def fill_of(self, field: Field) -> Fill | None:
        """If this is a copy that fills it."""
        return field.fill if self.op is Op.COPY and self.sets_unreached(field) else None

    def members_of(self, field: Field) -> list[Member]:
        return [member for member in self.members if member.field is field]

    @property
    def extents(self) -> tuple[str, ...]:
        """The run-time extents in order of first use, which is their order as arguments."""
        used = (e for m in self.members for e in m.field.extents)
        return tuple(dict.fromkeys(extent for extent in used if isinstance(extent, str)))

    def partner_of(self, number: int) -> int:
        """The member that this one's swapping links read: itself, if it has no partner here."""
        partner = self.members[number].partner
        return next((k for k, m in enumerate(self.members) if m.name == partner), number)


@dataclass(frozen=True, eq=False)
class Updates:
    """What calls may exchange without a declaration."""

    at: Position
    patterns: tuple[Pattern, ...]
    points_are_slowest: bool  # where Fortran looks for an array's points, unless the call says


@dataclass(frozen=True, eq=False)
class Description:
    name: str
    topology: Topology
    fields: tuple[Field, ...]
    exchanges: tuple[Exchange, ...]
    index_base: int  # for messages, which show points as the user wrote them
    fallback: bool = False
    updates: Updates | None = None

    @property
    def takes_builder(self) -> bool:
        return self.fallback or not self.topology.domains
