"""Typed values from the nodes of a document. `what` names the value in messages."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from typing import TypeVar

from ..errors import InputError, counted, unknown
from .document import Node, Scalar, Sequence, Table

T = TypeVar("T")
E = TypeVar("E", bound=Enum)

_INTEGER = re.compile(r"[+-]?[0-9]+")
_INT64_MAX = 2**63 - 1


def mistyped(node: Node, what: str, expected: str) -> InputError:
    if isinstance(node, Scalar):
        found = repr(node.text[:40]) if node.text else "empty"
        found = f"the quoted text {found}" if node.quoted and node.text else found
    else:
        found = "a list" if isinstance(node, Sequence) else "a mapping"
    return InputError(node.at, f"{what} must be {expected}, but is {found}")


def table(node: Node, what: str) -> Table:
    if not isinstance(node, Table):
        raise mistyped(node, what, "a mapping")
    return node


def record(
    node: Node, what: str, required: Collection[str], optional: Collection[str] = ()
) -> Mapping[str, Node]:
    """A mapping with a fixed set of keys."""
    found = table(node, what)
    for name, key in found.keys.items():
        if name not in required and name not in optional:
            error = unknown(key.at, "key", name, [*required, *optional])
            raise InputError(key.at, f"{error.message} in {what}", error.advice)
    for name in required:
        if name not in found.keys:
            raise InputError(node.at, f"{what} lacks the key '{name}'")
    return found.values


def items(node: Node, what: str) -> list[Node]:
    if not isinstance(node, Sequence):
        raise mistyped(node, what, "a list")
    return list(node)


def text(node: Node, what: str, expected: str = "a name") -> str:
    if not isinstance(node, Scalar) or not node.text:
        raise mistyped(node, what, expected)
    return node.text


def is_integer(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.quoted and bool(_INTEGER.fullmatch(node.text))


def integer(node: Node, what: str, least: int = -_INT64_MAX, most: int = _INT64_MAX) -> int:
    if not isinstance(node, Scalar) or not is_integer(node):
        raise mistyped(node, what, "an integer")
    digits = node.text.lstrip("+-")
    if len(digits) > 1 and digits.startswith("0"):
        message = f"{node.text} is octal to some YAML readers and decimal to others"
        raise InputError(node.at, message, "remove the leading zero")
    value = int(node.text[:30])  # any longer one is out of range already
    if value < least:
        raise mistyped(node, what, f"at least {least}")
    if value > most:
        raise mistyped(node, what, f"at most {most}")
    return value


def number(node: Node, what: str) -> float:
    try:
        value = float(text(node, what, "a number"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise mistyped(node, what, "a number")
    return value


def boolean(node: Node, what: str) -> bool:
    if not isinstance(node, Scalar) or node.quoted or node.text.lower() not in ("true", "false"):
        raise mistyped(node, what, "true or false")
    return node.text.lower() == "true"


def flag(entries: Mapping[str, Node], key: str, default: bool = False) -> bool:
    return boolean(entries[key], key) if key in entries else default


def reference(node: Node, kind: str, known: Collection[str]) -> str:
    name = text(node, f"the {kind}")
    if name not in known:
        raise unknown(node.at, kind, name, known)
    return name


def choice(node: Node, kind: str, choices: type[E]) -> E:
    return choices(reference(node, kind, [member.value for member in choices]))


def one_or_each(
    node: Node, what: str, count: int, per: str, read: Callable[[Node, str], T]
) -> tuple[T, ...]:
    """One value that serves `count` times, or a list of that many."""
    if not isinstance(node, Sequence):
        return (read(node, what),) * count
    values = tuple(read(item, what) for item in node)
    if len(values) != count:
        message = f"{what} has {counted(len(values), 'value')}, but needs {count}"
        raise InputError(node.at, message, f"give one value, or one per {per}")
    return values
