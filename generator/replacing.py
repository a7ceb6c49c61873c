"""Changes the files of a folder so that no failure, kill or second run leaves a mix that builds."""

import fcntl
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

_STAGED = ".halogen-new"
_ASIDE = ".halogen-old"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits for other runs, and clears away what one that was killed has left."""
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        for suffix in (_STAGED, _ASIDE):
            for left in [*folder.glob(f".*{suffix}"), *folder.glob(f"*/.*{suffix}")]:
                if is_inside(left, folder):
                    left.unlink()
        yield
    finally:
        os.close(descriptor)


def is_inside(path: Path, folder: Path) -> bool:
    """False if a linked subfolder leads out."""
    return path.parent.resolve().is_relative_to(folder.resolve())


def replace_files(
    write: Iterable[tuple[Path, bytes]],
    remove: Iterable[Path],
    meanwhile: Mapping[Path, bytes] | None = None,
) -> None:
    """Writes all files under other names first, so that a full disk leaves the old ones whole.

    The files of `meanwhile` have that text from before the first change until after the last, and
    are put right in reverse order. One that is not to change keeps its time.
    """
    interim = {path: _beside(path, f".interim{_STAGED}") for path in meanwhile or {}}
    final: dict[Path, Path] = {}
    try:
        for path, data in write:
            path.parent.mkdir(parents=True, exist_ok=True)
            final[path] = _create(_beside(path, _STAGED), data)
        for path, data in (meanwhile or {}).items():
            _create(interim[path], data)
        for path in interim:
            if path not in final:
                final[path] = _create(_beside(path, _ASIDE), path.read_bytes())
                found = path.stat()
                os.utime(final[path], ns=(found.st_atime_ns, found.st_mtime_ns))
        for path, temporary in interim.items():
            temporary.replace(path)
        for path in remove:
            path.unlink()
        for path in [*(p for p in final if p not in interim), *reversed(interim)]:
            final[path].replace(path)
    finally:
        for temporary in [*interim.values(), *final.values()]:
            temporary.unlink(missing_ok=True)


def _beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}{suffix}")


def _create(path: Path, data: bytes) -> Path:
    try:
        path.write_bytes(data)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path
