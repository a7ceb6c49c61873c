"""The last stage, and the only one that writes.

A manifest lists what a run wrote, so that the next run can remove what is no longer made. The
description that brings the runtime has `halogen.manifest`. One made with `--no-runtime` has
`NAME.manifest`, and so can share the folder. Its manifest also lists the files that it needs of the
runtime, and those stay when the first description no longer makes them.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError, Position, Source, warn
from .render import Output
from .render.environment import BANNER
from .render.layout import CMAKE_LISTS
from .replacing import is_inside, locked, replace_files

_MAIN_MANIFEST = "halogen.manifest"
_OWN_PATH = re.compile(r"(\w+/)?\w+(\.\w+)+", re.ASCII)
_NEEDS = "needs "


@dataclass(frozen=True)
class Runtime:
    needed: Collection[str] = ()  # by a description that brings none
    files: Callable[[], Mapping[str, str]] = dict  # all that any options can ask for


@dataclass(frozen=True)
class Changes:
    write: dict[Path, bytes]
    remove: list[Path]
    lacking: list[Path]  # of the runtime in the folder, which is another description's to write


def manifest_name(name: str, with_runtime: bool) -> str:
    return _MAIN_MANIFEST if with_runtime else f"{name}.manifest"


def find_changes(output: Output, folder: Path, runtime: Runtime) -> Changes:
    earlier = _listed(folder / manifest_name(output.name, with_runtime=False))
    main = _listed(folder / _MAIN_MANIFEST)
    kept, lacking = {}, []
    if output.with_runtime or f"{output.name}.h" in main:
        earlier |= main
        kept = _kept_for_others(output, folder, main, runtime)
    elif main:
        lacking = [folder / path for path in sorted(runtime.needed) if not (folder / path).exists()]

    # This one is the same for all descriptions, so no manifest lists it. A user's own one stays.
    files = {path: text for path, text in output.files.items() if path != CMAKE_LISTS}
    if not output.with_runtime:
        own = manifest_name(output.name, with_runtime=False)
        files[own] = _manifest([*files, own], runtime.needed)
    if output.with_runtime or kept:
        listed = [*files] * output.with_runtime
        files |= kept | {_MAIN_MANIFEST: _manifest([*listed, *kept, _MAIN_MANIFEST])}
    if not os.path.lexists(folder / CMAKE_LISTS) or _is_generated(folder / CMAKE_LISTS):
        files[CMAKE_LISTS] = output.files[CMAKE_LISTS]
    wanted = {folder / path: text.encode() for path, text in files.items()}
    stale = [folder / path for path in sorted(earlier - files.keys())]
    return Changes(
        {path: data for path, data in wanted.items() if _read(path) != data},
        [path for path in stale if is_inside(path, folder) and _is_generated(path)],
        lacking,
    )


def _kept_for_others(
    output: Output, folder: Path, main: set[str], runtime: Runtime
) -> dict[str, str]:
    """They get this version's text, and go if it has none, so that the runtime is never a mix."""
    others = (path for path in folder.glob("*.manifest") if path.stem != output.name)
    needed = {path for manifest in others for path in _listed(manifest, _NEEDS)}
    wanted = (needed & main) - output.files.keys()
    return (
        {path: text for path, text in runtime.files().items() if path in wanted} if wanted else {}
    )


def _refuse_to_overwrite_others(output: Output, folder: Path, changes: Changes) -> None:
    """Nothing of the user's is lost, and nothing of another description's."""
    mine = {f"{output.name}.manifest"}
    if output.with_runtime or f"{output.name}.h" in _listed(folder / _MAIN_MANIFEST):
        mine.add(_MAIN_MANIFEST)
    owners = {
        folder / path: manifest.name
        for manifest in sorted(folder.glob("*.manifest"))
        for path in _listed(manifest)
    }
    for path in changes.write:
        at = Position(Source(str(path)))
        if not is_inside(path, folder):
            raise InputError(
                at, f"the link {path.parent} leads out of the output folder", "remove it"
            )
        if path in owners and owners[path] not in mine:
            message = f"this file belongs to another description, listed in {owners[path]}"
            raise InputError(at, message, "rename one of them, or use another output folder")
        # A listed file is still ours if it was emptied, or a licence was put before its banner.
        old = _read(path) or b""
        is_edited = path in owners and (not old or BANNER.encode() in old)
        if os.path.lexists(path) and not is_edited and not _is_generated(path):
            raise not_ours(path)


def not_ours(path: Path) -> InputError:
    message = "halogen did not write this file, and will not replace it"
    return InputError(Position(Source(str(path))), message, "move it, or use another output folder")


def write_output(output: Output, folder: Path, runtime: Runtime) -> Changes:
    with locked(folder):
        changes = find_changes(output, folder, runtime)
        _refuse_to_overwrite_others(output, folder, changes)
        if changes.write or changes.remove:
            meanwhile = _meanwhile(output, folder, changes, runtime)
            replace_files(changes.write.items(), changes.remove, meanwhile)
    for path in changes.lacking:
        warn(
            Position(Source(str(path))),
            f"{output.name} needs this file of the runtime, and it is missing",
            "generate the description that brings the runtime with these options too",
        )
    return changes


def _meanwhile(
    output: Output, folder: Path, changes: Changes, runtime: Runtime
) -> dict[Path, bytes]:
    """While files change, the manifest lists the old and the new ones, and the headers that every
    source includes refuse to compile."""
    manifest = folder / manifest_name(output.name, output.with_runtime)
    touched = [path.relative_to(folder).as_posix() for path in [*changes.write, *changes.remove]]
    advice = "halogen is writing this folder, or was stopped: run halogen again"
    refusal = f'/* {BANNER}. */\n#error "{advice}"\n'
    headers = [f"{output.name}.h", *["halogen.h"] * output.with_runtime]
    listed = {*_listed(manifest), *output.files, *touched, manifest.name} - {CMAKE_LISTS}
    listing = _manifest(listed, runtime.needed)
    return {manifest: listing.encode()} | {folder / name: refusal.encode() for name in headers}


def _manifest(paths: Iterable[str], needed: Iterable[str] = ()) -> str:
    lines = [*sorted(paths), *(_NEEDS + path for path in sorted(needed))]
    return f"# {BANNER}: these are its files.\n" + "".join(f"{line}\n" for line in lines)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _is_generated(path: Path) -> bool:
    return BANNER.encode() in (_read(path) or b"").partition(b"\n")[0]


def _listed(manifest: Path, prefix: str = "") -> set[str]:
    """Takes only paths of the kind that halogen writes, whatever else the file says."""
    if not _is_generated(manifest):
        return set()
    lines = manifest.read_text(encoding="utf-8", errors="replace").splitlines()
    paths = (line.removeprefix(prefix) for line in lines if line.startswith(prefix))
    return set(filter(_OWN_PATH.fullmatch, paths))
