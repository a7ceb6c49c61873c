"""The little C that kernels are made of, as a tree. `formatter` makes its text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum


class Operator(Enum):
    TIMES = "*"
    DIVIDED = "/"
    MODULO = "%"
    PLUS = "+"
    MINUS = "-"
    EQUALS = "=="
    LESS = "<"
    BIT_AND = "&"
    AND = "&&"


class Prefix(Enum):
    MINUS = "-"
    ADDRESS = "&"
    CONTENTS = "*"


@dataclass(frozen=True, slots=True)
class Name:
    text: str


@dataclass(frozen=True, slots=True)
class Unsigned:
    value: int


@dataclass(frozen=True, slots=True)
class Member:
    holder: "Expression"
    name: str
    by_pointer: bool = False


@dataclass(frozen=True, slots=True)
class Element:
    array: "Expression"
    index: "Expression"


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: Sequence["Expression"]


@dataclass(frozen=True, slots=True)
class Unary:
    prefix: Prefix
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Cast:
    type: str
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class Binary:
    left: "Expression"
    operator: Operator
    right: "Expression"


@dataclass(frozen=True, slots=True)
class Choice:
    condition: "Expression"
    if_true: "Expression"
    if_false: "Expression"


@dataclass(frozen=True, slots=True)
class Braces:
    items: Sequence["Expression"]


Expression = (
    int | Name | Unsigned | Member | Element | Call | Unary | Cast | Binary | Choice | Braces
)


@dataclass(frozen=True, slots=True)
class Declare:
    type: str
    name: Name
    value: Expression | None = None
    pointer: bool = False
    length: int | None = None  # of an array


@dataclass(frozen=True, slots=True)
class Assign:
    targets: Sequence[Expression]
    value: Expression


@dataclass(frozen=True, slots=True)
class Evaluate:
    value: Expression


@dataclass(frozen=True, slots=True)
class For:
    counter: Name
    end: Expression
    body: Sequence["Node"]
    start: Expression = 0
    advances: Sequence[tuple[Name, Expression]] = ()  # pointers, and how far each moves per turn


@dataclass(frozen=True, slots=True)
class TunedFor:
    """From 0, through one of the loop macros of `halogen_kernel.h`."""

    counter: Name
    end: Expression
    body: Sequence["Node"]
    scalar: bool  # kept out of vectors
    part: Name | None  # runs only one thread's part


@dataclass(frozen=True, slots=True)
class Turns:
    """The unrolled loop of a device's thread. With no `limit`, it takes all its turns."""

    counter: Name
    most: int
    limit: Sequence[Expression]  # the step, and the layers or rows that are left
    body: Sequence["Node"]


@dataclass(frozen=True, slots=True)
class If:
    condition: Expression
    body: Sequence["Node"]
    otherwise: Sequence["Node"] = ()


Node = Declare | Assign | Evaluate | For | TunedFor | Turns | If


def plus(left: Expression, right: Expression) -> Expression:
    return right if left == 0 else left if right == 0 else Binary(left, Operator.PLUS, right)


def times(left: Expression, right: Expression) -> Expression:
    if left == 0 or right == 0:
        return 0
    return right if left == 1 else left if right == 1 else Binary(left, Operator.TIMES, right)


def equals(left: Expression, right: Expression) -> Expression:
    return Binary(left, Operator.EQUALS, right)


def address(array: Expression, index: Expression) -> Expression:
    return Unary(Prefix.ADDRESS, Element(array, index))


def names_in(items: Iterable[object]) -> Iterator[Name]:
    """Of any nodes and expressions."""
    pending = list(items)
    while pending:
        item = pending.pop()
        if isinstance(item, Name):
            yield item
        elif isinstance(item, list | tuple):
            pending += item
        elif isinstance(item, Node | Expression) and not isinstance(item, int):
            pending += [getattr(item, slot) for slot in item.__slots__]


def declared(candidates: Sequence[Declare], body: Sequence[Node]) -> tuple[list[Node], set[Name]]:
    """The declarations that the body needs, directly or through others, and all names in use."""
    used = set(names_in(body))
    needed: list[Node] = []
    for declaration in reversed(candidates):
        if declaration.name in used:
            used.update(names_in([declaration]))
            needed.append(declaration)
    return needed[::-1], used
