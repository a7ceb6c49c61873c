"""YAML or JSON as a tree that remembers positions.

Scalars stay text until a reader asks for a type, so YAML's guesses (`no` is false, `010` is 8)
never apply. Integers that follow each other in a list share one node, as point lists are long.
"""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from .. import limits
from ..errors import InputError, Position, Source
from .files import decode, read_bytes

_SHORT_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NODE_WEIGHT = 200  # reading anything but an integer in a list takes as long as this many of those
_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True, slots=True)
class Scalar:
    at: Position
    text: str
    quoted: bool = False


@dataclass(frozen=True, slots=True)
class Integers:
    source: Source
    values: "array[int]"
    places: "array[int]"  # the line and the column of each value

    def position(self, index: int) -> Position:
        return Position(self.source, self.places[2 * index], self.places[2 * index + 1])


@dataclass(frozen=True, slots=True)
class Sequence:
    at: Position
    chunks: "tuple[Node | Integers, ...]"

    def __iter__(self) -> "Iterator[Node]":
        for chunk in self.chunks:
            if isinstance(chunk, Integers):
                yield from (Scalar(chunk.position(i), str(v)) for i, v in enumerate(chunk.values))
            else:
                yield chunk


@dataclass(frozen=True, slots=True)
class Table:
    at: Position
    keys: dict[str, Scalar]
    values: "dict[str, Node]"


Node = Scalar | Sequence | Table


def read_document(path: Path, named_at: Position | None = None) -> Node:
    source = decode(path, read_bytes(path, named_at or Position(Source(str(path)))))
    try:
        return _TreeBuilder(source).document()
    except yaml.MarkedYAMLError as error:
        at = _position(source, error.problem_mark)
        advice = None
        if error.context and error.context_mark:
            advice = f"this was {error.context}, from line {error.context_mark.line + 1}"
        if "\t" in "".join(source.text.split("\n")[at.line - 1 : at.line]):
            advice = "YAML is indented with spaces, and this line has a tab"
        raise InputError(at, f"invalid YAML: {error.problem}", advice) from None
    except yaml.reader.ReaderError as error:
        at = Position.of_offset(source, max(source.text.find(chr(error.character)), 0))
        raise InputError(at, f"invalid YAML: {error.reason}") from None


def _position(source: Source, mark: Any) -> Position:
    return Position(source, mark.line + 1, mark.column + 1)


class _TreeBuilder:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._next_event = _Parser(source.text).get_event
        self._anchors: dict[str, tuple[Node, int]] = {}  # with the items that each stands for
        self._items = self._unwritten = 0

    def document(self) -> Node:
        self._next_event()
        if isinstance(self._next_event(), yaml.StreamEndEvent):
            raise InputError(Position(self._source), "the description is empty")
        root = self._node(self._next_event(), 0)
        self._next_event()
        following = self._next_event()
        if not isinstance(following, yaml.StreamEndEvent):
            at = _position(self._source, following.start_mark)
            raise InputError(at, "a second YAML document starts here", "keep one in each file")
        return root

    def _node(self, event: Any, depth: int) -> Node:
        at = _position(self._source, event.start_mark)
        if depth > limits.NESTING:
            raise InputError(at, f"this is nested more than {limits.NESTING} deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(at, f"the alias *{event.anchor} follows no complete anchor")
            anchored, items = self._anchors[event.anchor]
            self._count_unwritten(at, items)
            return anchored
        if event.tag:
            raise InputError(at, f"YAML tags such as {event.tag} have no meaning here")

        before = self._items
        self._items += _NODE_WEIGHT
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = Scalar(at, event.value, quoted=bool(event.style))
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self._sequence(at, depth + 1)
        else:
            node = self._table(at, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (node, self._items - before)
        return node

    def _count_unwritten(self, at: Position, items: int) -> None:
        """Before anything is made of them."""
        self._items += items
        self._unwritten += items
        if self._unwritten > limits.UNWRITTEN_ITEMS:
            raise InputError(
                at,
                f"the aliases and ranges so far stand for more than {limits.UNWRITTEN_ITEMS} items",
            )

    def _sequence(self, at: Position, depth: int) -> Sequence:
        chunks: list[Node | Integers] = []
        run = None
        event: Any
        while not isinstance(event := self._next_event(), yaml.SequenceEndEvent):
            if (
                isinstance(event, yaml.ScalarEvent)
                and not (event.style or event.anchor or event.tag)
                and _SHORT_INTEGER.fullmatch(event.value)
            ):
                if run is None:
                    run = Integers(self._source, array("q"), array("q"))
                    chunks.append(run)
                mark: Any = event.start_mark
                self._items += 1
                run.values.append(int(event.value))
                run.places.extend((mark.line + 1, mark.column + 1))
            else:
                run = None
                chunks.append(self._node(event, depth))
        return Sequence(at, tuple(chunks))

    def _table(self, at: Position, depth: int) -> Table:
        table = Table(at, {}, {})
        written: dict[str, Scalar] = {}
        while not isinstance(event := self._next_event(), yaml.MappingEndEvent):
            key = self._node(event, depth)
            if not isinstance(key, Scalar):
                raise InputError(key.at, "a key must be a name")
            if key.text in written:
                first = written[key.text].at
                advice = f"it is first given at line {first.line}, column {first.column}"
                raise InputError(key.at, f"repeated key {key.text!r}", advice)
            written[key.text] = key
            value = self._node(self._next_event(), depth)
            if key.text == "<<" and not key.quoted:
                _merge(table, value)
            else:
                table.keys[key.text] = key
                table.values[key.text] = value
        count = table.values.get("count")
        if (
            isinstance(count, Scalar)
            and _SHORT_INTEGER.fullmatch(count.text)
            and "start" in table.keys
        ):
            # One that is too long by itself gets a plainer message later.
            self._count_unwritten(at, min(max(int(count.text), 0), limits.LIST_LENGTH))
        return table


def _merge(table: Table, merged: Node) -> None:
    for other in merged if isinstance(merged, Sequence) else [merged]:
        if not isinstance(other, Table):
            raise InputError(other.at, "only a mapping can be merged with <<")
        for name, key in other.keys.items():
            table.keys.setdefault(name, key)
            table.values.setdefault(name, other.values[name])
