"""Gets every rank the same extension module, on the MPI library that mpi4py has loaded."""

import ctypes
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import Any

from .building import DESCRIPTION, MODULE, cached_module, check_backend, needs
from .errors import ArgumentError, BuildError, MismatchError
from .folders import MANIFEST, Folder, digest, file_digest, read_folder
from .mpi import Comm, load_mpi, mpi_library
from .sources import Text, text_of
from .together import together

Describing = str | os.PathLike[str] | Mapping[str, Any]

_NAME = "_halogen_hpc"  # as in python.ninja.j2
_REBUILD = "\n  help: run `halogen build-python` again"
_by_digest: dict[str, Any] = {}
_used_paths: set[Path] = set()


@dataclass(frozen=True)
class Loaded:
    module: Any  # of binding.pyx
    facts: Mapping[str, Any]
    text: Text


def _built_folder(path: Path, backend: str | None) -> Folder:
    folder = read_folder(path.absolute())
    if not folder:
        advice = "`halogen build-python DESCRIPTION -o FOLDER` makes a folder for Python"
        raise BuildError(f"{path} has no readable {MANIFEST}\n  help: {advice}")
    if backend not in (None, folder.facts["backend"]):
        raise BuildError(f"{path} was built without `--backend {backend}`{_REBUILD}")
    if not folder.is_whole():
        raise BuildError(f"a file in {path} is missing or damaged{_REBUILD}")
    return folder


def _import(path: Path) -> Any:
    # The module then calls this library, whichever its compiler linked.
    ctypes.CDLL(str(mpi_library()), ctypes.RTLD_GLOBAL)
    loader = ExtensionFileLoader(_NAME, str(path))
    _used_paths.add(path)
    try:
        module = module_from_spec(ModuleSpec(_NAME, loader, origin=str(path)))
        loader.exec_module(module)
    except ImportError as error:
        raise BuildError(f"cannot load the compiled code: {error}") from error
    if module.world_handle() != load_mpi().COMM_WORLD.handle or not module.sees_mpi():
        raise BuildError(
            f"{path} calls another MPI library than mpi4py, which uses {mpi_library()}"
            "\n  help: a process can have one only, so look for what loads the other"
        )
    return module


def _load_everywhere(comm: Comm, folder: Folder) -> Any:
    """A rank may not see rank 0's folder: the cache may be on each node's own disk, and NFS may
    show a new folder late. It then gets the module by MPI. So does one that has loaded another
    module from that path, since the system would hand it the old one."""
    path, wanted = folder.path / MODULE, folder.facts["files"][MODULE]
    is_at_hand = wanted in _by_digest or (path not in _used_paths and file_digest(path) == wanted)
    data = None
    if not all(comm.allgather(is_at_hand)):
        with together(comm):
            data = path.read_bytes() if comm.rank == 0 else None
        data = comm.bcast(data)
    with together(comm):
        for what, own in needs().items():
            if (built := folder.facts["needs"][what]) != own:
                message = f"the {what} of {folder.path} is {built}, but this process has {own}"
                raise BuildError(message + _REBUILD)
        if wanted not in _by_digest and is_at_hand:
            _by_digest[wanted] = _import(path)
        elif wanted not in _by_digest:
            with tempfile.NamedTemporaryFile(prefix="halogen-", suffix=".so") as copy:
                Path(copy.name).write_bytes(data or b"")
                _by_digest[wanted] = _import(Path(copy.name))
    return _by_digest[wanted]


def load(comm: Comm, description: Describing, backend: str | None, manner: str) -> Loaded:
    """Collective. Only rank 0 compiles. The ranks must agree on the `manner` too."""
    folder = None
    with together(comm):
        check_backend(backend)
        if not isinstance(description, str | os.PathLike | Mapping):
            kind = type(description).__name__
            raise ArgumentError(f"a description is a path or a dict, and this is a {kind}")
        given = description if isinstance(description, Mapping) else Path(description)
        if isinstance(given, Path) and given.is_dir():
            folder = _built_folder(given, backend)
            text = Text(Path(folder.facts["source"]), (folder.path / DESCRIPTION).read_bytes())
        else:
            text = text_of(given)
    own = digest(text.data, str(backend), manner)
    first = comm.bcast(own)
    with together(comm):
        if own != first:
            raise MismatchError(
                "the description, the back end or the kind of `mesh` differs from that of rank 0"
            )
    with together(comm):
        if comm.rank == 0 and not folder:
            folder = cached_module(text, backend)
    shared: Folder = comm.bcast(folder)
    return Loaded(_load_everywhere(comm, shared), shared.facts, text)
