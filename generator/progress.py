"""A progress bar on standard error, if that is a terminal. It leaves nothing behind."""

import shutil
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn, TypeVar

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")

DELAY_SECONDS = 0.3  # a shorter run shows no bar, and does not pay for importing tqdm


class _Bar:
    """A timer opens it, since one step of the work may be long."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.done = 0.0
        self.span = 1.0  # the part of the bar that the running task may fill
        self._shown: tqdm[NoReturn] | None = None
        self._timer = threading.Timer(DELAY_SECONDS, self._open)
        self._timer.start()

    def _open(self) -> None:
        from tqdm import tqdm

        columns, rows = shutil.get_terminal_size()
        self._shown = tqdm(
            desc=self.label,
            total=100,
            initial=int(100 * self.done),
            leave=False,
            ncols=columns - 1,
            nrows=rows,
            bar_format="{percentage:3.0f}%|{bar:24}| {desc}",
        )

    def draw(self) -> None:
        shown, percent = self._shown, int(100 * self.done)
        if shown is not None and (shown.n, shown.desc) != (percent, self.label):
            shown.n = percent
            shown.set_description_str(self.label)

    def close(self) -> None:
        self._timer.cancel()
        self._timer.join()
        if self._shown is not None:
            self._shown.close()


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
        bar = _Bar(label)
        token = _current.set(bar)
        try:
            yield
        finally:
            _current.reset(token)
            bar.close()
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
