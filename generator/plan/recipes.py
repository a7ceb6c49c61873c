"""What an exchange needs for a mesh that is built at run time: a table kernel of each kind that
`halogen_kinds.h` lists, and the digest by which the runtime knows the mesh that was compiled in."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model import Exchange, Link, Op, Pattern, Topology
from ..transfers import Bundle, Lists
from ..validate import Checked
from .components import placing
from .fills import unreached_bundles
from .ir import (
    CLEAR,
    FILL,
    MOVE,
    NEGATE,
    Counting,
    Form,
    Generic,
    Index,
    Layout,
    Lookup,
    Packed,
    Recipe,
    Role,
    Statement,
    Term,
    Walk,
)
from .names import Symbols, layout_name
from .packing import pack
from .patches import has_patch_kernel
from .prefetch import prefetched_columns

KINDS = (
    *("pack", "copy", "copy_negated", "unpack", "unpack_negated"),
    *("pack_lists", "gather_lists", "join_two", "join_four", "join_lists", "join_patches"),
    *("scatter", "clear", "watch", "combine", "stash", "fold_lists"),
)
_OUT = (Counting(0), Lookup(0))
_IN = (Lookup(0), Counting(0))
_BOTH = (Lookup(0), Lookup(1))
_OLD = Term(0, in_place=True)


class _Kind(NamedTuple):
    role: Role
    form: Form
    indices: tuple[Index, ...]
    walk: Walk = Walk.ROWS


def _join(length: int) -> _Kind:
    columns = tuple(range(length))
    form = Form(columns, tuple(Term(column, in_place=True) for column in columns))
    return _Kind(Role.HTOH, form, tuple(map(Lookup, columns)))


def _kinds(op: Op, is_adjoint: bool, vector: bool) -> dict[str, _Kind]:
    kinds = {"pack": _Kind(Role.HTOB, MOVE, _OUT)}
    if op is Op.COPY:
        for suffix, form in [("", MOVE), *[("_negated", NEGATE)] * vector]:
            kinds[f"copy{suffix}"] = _Kind(Role.HTOH, form, _BOTH)
            kinds[f"unpack{suffix}"] = _Kind(Role.BTOH, form, _IN)
        return kinds

    # The form of a list stands for any length.
    listed = Form((0,), (Term(1, flag=1 if vector and op is Op.ADD else None),) * 2)
    combined = Form((0,), (_OLD, Term(1)))
    if is_adjoint:
        kinds["clear"] = _Kind(Role.ZTOH, CLEAR, (Lookup(0),))
    else:
        kinds["watch"] = _Kind(Role.HTOW, MOVE, _OUT)
    return kinds | {
        "pack_lists": _Kind(Role.HTOB, listed, _OUT, Walk.LISTS),
        "gather_lists": _Kind(Role.HTOS, listed, _OUT, Walk.LISTS),
        "join_two": _join(2),
        "join_four": _join(4),
        "join_lists": _join(2)._replace(walk=Walk.LISTS),
        "scatter": _Kind(Role.STOH, MOVE, _BOTH),
        "combine": _Kind(Role.BTOH, combined, _BOTH),
        "stash": _Kind(Role.BTOS, MOVE, _OUT),
        "fold_lists": _Kind(Role.FOLD, combined, _BOTH, Walk.LISTS),
    }


class TableKernels:
    """Those of one op. Fields with the same layout share them."""

    def __init__(self, op: Op, symbols: Symbols, is_adjoint: bool = False) -> None:
        self._op, self._symbols, self._is_adjoint = op, symbols, is_adjoint
        self._made: dict[tuple[Layout, _Kind], Generic] = {}

    def of(self, layout: Layout, vector: bool, fills: bool) -> dict[str, Generic]:
        kinds = _kinds(self._op, self._is_adjoint, vector)
        if fills and self._op is Op.COPY:
            kinds["clear"] = _Kind(Role.ZTOH, FILL, (Lookup(0),))
        if has_patch_kernel(self._op, layout):
            kinds["join_patches"] = _join(2)._replace(walk=Walk.PATCHES)
        return {name: self._kernel(name, kind, layout) for name, kind in kinds.items()}

    def _kernel(self, name: str, kind: _Kind, layout: Layout) -> Generic:
        if (layout, kind) not in self._made:
            symbol = self._symbols.new(
                f"{'fill' if kind.form.fills else name}_{layout_name(layout)}"
            )
            statement = Statement(kind.form, kind.indices)
            ahead = prefetched_columns(kind.role, layout, statement)
            kernel = Generic(symbol, kind.role, layout, statement, 32, kind.walk, ahead)
            self._made[layout, kind] = kernel
        return self._made[layout, kind]


def plan_recipes(
    checked: Checked, exchange: Exchange, layouts: tuple[Layout, ...], symbols: Symbols, packs: bool
) -> tuple[Recipe, ...]:
    table_kernels = TableKernels(exchange.op, symbols, exchange.adjoint_of is not None)
    packed: dict[object, Packed] = {}
    topology = checked.description.topology
    patterns = {member.pattern for member in exchange.members}
    needs_digests = not packs or any(map(exchange.sets_unreached, exchange.fields))
    digests = {one: pattern_digest(topology, one) if needs_digests else 0 for one in patterns}
    unreached: dict[Pattern, Packed | None] = {}
    recipes = []
    for number, (member, layout) in enumerate(zip(exchange.members, layouts, strict=True)):
        pattern, sizes, placed = member.pattern, member.field.sizes, placing(member)
        partner = exchange.partner_of(number)
        # A pair's transfers depend on both its patterns.
        other = exchange.members[partner].pattern if partner != number else None
        key = (pattern, other, member.vector, sizes)
        if packs and key not in packed:
            name = symbols.new(f"packed_{pattern.name}")
            packed[key] = pack(name, checked.bundles(exchange, member), sizes)
        fills = exchange.sets_unreached(member.field)
        if fills and pattern not in unreached:
            name = symbols.new(f"unreached_{pattern.name}")
            unreached[pattern] = pack_unreached(name, topology, pattern)
        recipes.append(
            Recipe(
                member,
                digests[pattern],
                table_kernels.of(layout, member.vector, fills),
                packed.get(key),
                1 + partner if other else -1 if member.partner else 0,
                unreached[pattern] if fills else None,
                placed.spread,
                placed.point_step > 1,
            )
        )
    return tuple(recipes)


def pack_unreached(name: str, topology: Topology, pattern: Pattern) -> Packed | None:
    """None unless the description has them."""
    is_known = topology.domains and pattern.find_unreached
    return pack(name, unreached_bundles(pattern), ()) if is_known else None


def pattern_bundles(pattern: Pattern) -> list[Bundle]:
    """The pattern as a builder holds it, for any field: with all its signs and swaps."""
    between: dict[tuple[int, int, bool], list[Link]] = defaultdict(list)
    for link in pattern.links:
        if len(link.htob):
            between[link.target, link.source, link.swap].append(link)
    known: dict[Hashable, Lists] = {}  # which a regular mesh has few of
    bundles = []
    for (target, source, swap), links in sorted(between.items()):
        in_place = source == target and not swap
        key = (in_place, *((id(k.htob), id(k.btoh), id(k.sign)) for k in links))
        if key not in known:
            known[key] = Lists.of(links, False, in_place)
        bundles.append(Bundle(source, target, swap, known[key]))
    return [bundle for bundle in bundles if len(bundle.lists.htob)]


def pattern_digest(topology: Topology, pattern: Pattern) -> int:
    """As a builder computes it. 0 if no builder could give the pattern."""
    sizes = np.array(topology.sizes(pattern.location), dtype=np.uint64)
    if sizes.max(initial=0) >= 2**31:
        return 0
    total = _mixed_sum((~np.arange(len(sizes))).astype(np.uint64), sizes)
    for source, target, swapped, lists in pattern_bundles(pattern):
        ends = np.array([target << 32 | source << 2 | swapped], dtype=np.uint64)
        points = lists.btoh << 32 | lists.htob << 1 | lists.negated
        total += _mixed_sum(ends, points.astype(np.uint64))
    return total % 2**64


def _mixed_sum(firsts: NDArray[np.uint64], seconds: NDArray[np.uint64]) -> int:
    return int(_mix(_mix(_mix(firsts) ^ seconds)).sum(dtype=np.uint64))


def _mix(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    product = values * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return np.asarray(product ^ product >> np.uint64(29))
