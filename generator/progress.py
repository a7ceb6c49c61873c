"""A progress bar on standard error, if that is a terminal. It leaves nothing behind."""

import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

_CELLS = 24


@dataclass
class _Bar:
    columns: int
    label: str = ""
    done: float = 0.0
    span: float = 1.0  # the part of the bar that the running task may fill
    shown: str = ""

    def draw(self) -> None:
        filled = "#" * int(self.done * _CELLS)
        line = f"[{filled:{_CELLS}}] {self.done:4.0%} {self.label}"[: self.columns - 1]
        if line != self.shown:
            self._write(line.ljust(len(self.shown)))
            self.shown = line

    def erase(self) -> None:
        self._write(" " * len(self.shown) + "\r")

    def _write(self, text: str) -> None:
        sys.stderr.write("\r" + text)
        sys.stderr.flush()


_current: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def task(label: str, share: float) -> Iterator[None]:
    """Takes a share of the task around it. The outermost one has the whole bar."""
    if bar := _current.get():
        outer, start = (bar.label, bar.span), bar.done
        bar.label, bar.span = label, bar.span * share
        bar.draw()
        yield
        bar.done = start + bar.span
        bar.label, bar.span = outer
    elif sys.stderr and sys.stderr.isatty():
        bar = _Bar(shutil.get_terminal_size().columns, label)
        token = _current.set(bar)
        try:
            bar.draw()
            yield
        finally:
            _current.reset(token)
            bar.erase()
    else:
        yield


def track(items: Collection[T], share: float = 1.0) -> Iterator[T]:
    """Each item is an equal part of this share of the running task."""
    bar = _current.get()
    if bar is None:
        yield from items
        return
    for item in items:
        with task(bar.label, share / len(items)):
            yield item
