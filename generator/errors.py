"""Errors that are the user's to fix, and where in the input they are."""

import difflib
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

_EXCERPT_WIDTH = 120
_MOST_ERRORS = 20
_warnings: ContextVar[dict[str, None] | None] = ContextVar("warnings", default=None)


@dataclass(frozen=True)
class Source:
    path: str
    text: str = field(default="", repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Position:
    """Lines and columns count from 1."""

    source: Source
    line: int = 1
    column: int = 1

    @classmethod
    def of_offset(cls, source: Source, offset: int) -> "Position":
        line_start = source.text.rfind("\n", 0, offset) + 1
        return cls(source, source.text.count("\n", 0, offset) + 1, offset - line_start + 1)

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    def excerpt(self) -> list[str]:
        lines = self.source.text.split("\n", self.line)
        if self.line > len(lines) or not lines[self.line - 1].strip():
            return []
        start = 0 if self.column < _EXCERPT_WIDTH else self.column - _EXCERPT_WIDTH // 2
        shown = lines[self.line - 1][start : start + _EXCERPT_WIDTH]
        shown = "".join(letter if letter.isprintable() else " " for letter in shown).rstrip()
        gutter = f"{self.line:5}"
        return [f"{gutter} | {shown}", f"{' ' * len(gutter)} | {' ' * (self.column - 1 - start)}^"]


class InputError(Exception):
    """Says where, what was found, and what to do."""

    def __init__(self, at: Position, message: str, advice: str | None = None) -> None:
        super().__init__(message)
        self.at = at
        self.message = message
        self.advice = advice
        self.others: list[InputError] = []  # found later in the same run

    def report(self) -> str:
        lines = [f"{self.at}: error: {self.message}", *self.at.excerpt()]
        lines += [f"  help: {self.advice}"] * bool(self.advice)
        return "\n".join([*lines, *(other.report() for other in self.others)])


class Findings:
    """Gathers the errors of parts that don't depend on each other, and raises them on leaving."""

    def __init__(self) -> None:
        self._errors: dict[tuple[str, str], InputError] = {}

    def __enter__(self) -> "Findings":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, InputError):
            self._note(error)
        elif error:
            return
        if self._errors:
            first, *others = self._errors.values()
            first.others = others
            raise first from None

    @contextmanager
    def part(self) -> Iterator[None]:
        """An error ends only this part, unless there are enough to read."""
        try:
            yield
        except InputError as error:
            self._note(error)
            if len(self._errors) >= _MOST_ERRORS:
                raise

    def _note(self, error: InputError) -> None:
        found, error.others = [error, *error.others], []
        for one in found:
            self._errors.setdefault((str(one.at), one.message), one)


def warn(at: Position, message: str, advice: str | None = None) -> None:
    """For input that has a meaning, but hardly the one that the user had in mind."""
    text = f"{at}: warning: {message}" + f"\n  help: {advice}" * bool(advice)
    if (held := _warnings.get()) is None:
        warnings.warn(text, stacklevel=2)
    else:
        held[text] = None


@contextmanager
def holding_warnings(show: Callable[[str], None]) -> Iterator[None]:
    """Shows the warnings at the end, after the errors and clear of the progress bar."""
    held: dict[str, None] = {}
    token = _warnings.set(held)
    try:
        yield
    finally:
        _warnings.reset(token)
        for text in list(held)[:_MOST_ERRORS]:
            show(text)
        if len(held) > _MOST_ERRORS:
            show(f"and {counted(len(held) - _MOST_ERRORS, 'more warning')}")


def unknown(at: Position, kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest that is."""
    by_lower_case = {choice.lower(): choice for choice in known}
    choices = list(by_lower_case.values())
    nearest = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if nearest:
        advice = f"did you mean '{by_lower_case[nearest[0]]}'?"
    elif choices:
        advice = "the choices are " + ", ".join(choices[:12] + ["..."] * (len(choices) > 12))
    else:
        advice = f"the description has no {kind}"
    return InputError(at, f"unknown {kind} {name!r}", advice)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
