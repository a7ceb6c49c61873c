"""Compiled code that any number of jobs share, on a file system that may have no locks.

Each entry has a name of its own, KEY-RANDOM, so no two writers meet, and a damaged entry is just
passed over. A lease only saves work: two jobs that both think they hold it make two entries.
"""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .folders import Folder, drafting, publish, read_folder

STALE_SECONDS = 15.0  # a lease that is not renewed for so long is that of a job that was killed
_RENEW_SECONDS = 1.0
_POLL_SECONDS = 0.2

Maker = Callable[[Path], dict[str, Any]]
"""Writes files into an empty folder, and returns the facts for its manifest."""


def cache_folder() -> Path:
    if chosen := os.environ.get("HALOGEN_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "halogen"


def cached(key: str, make: Maker, suits: Callable[[Folder], bool] = lambda _: True) -> Folder:
    root = cache_folder()

    def find() -> Folder | None:
        entries = filter(None, map(read_folder, sorted(root.glob(f"{key}-*"))))
        return next((entry for entry in entries if suits(entry) and entry.is_whole()), None)

    if found := find():
        return found
    root.mkdir(parents=True, exist_ok=True)
    with _lease(root / f".{key}.lease"):
        if found := find():
            return found
        path = root / f"{key}-{secrets.token_hex(4)}"
        with drafting(path) as draft:
            return publish(draft, make(draft), path)


@contextmanager
def _lease(path: Path) -> Iterator[None]:
    _wait_for(path)
    has_ended = threading.Event()

    def renew() -> None:
        while not has_ended.wait(_RENEW_SECONDS):
            with suppress(OSError):
                os.utime(path)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        has_ended.set()
        renewer.join()
        with suppress(OSError):
            path.rmdir()


def _wait_for(lease: Path) -> None:
    """Making a folder is atomic on NFS too. Nodes' clocks may differ, so this looks only at whether
    the lease's time changes."""
    seen, since = None, time.monotonic()
    while time.monotonic() - since < STALE_SECONDS:
        with suppress(FileExistsError):
            lease.mkdir()
            return
        with suppress(FileNotFoundError):
            # Opening makes NFS ask its server, where a bare stat may be a minute old.
            descriptor = os.open(lease, os.O_RDONLY)
            try:
                renewed = os.fstat(descriptor).st_mtime_ns
            finally:
                os.close(descriptor)
            if renewed != seen:
                seen, since = renewed, time.monotonic()
        time.sleep(_POLL_SECONDS)
