"""Folders of compiled code. Each appears whole, by one rename, and is never changed after that."""

import hashlib
import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MANIFEST = "halogen-python.json"


def digest(*parts: bytes | str) -> str:
    found = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        found.update(b"%d " % len(data) + data)
    return found.hexdigest()[:24]


def file_digest(path: Path) -> str | None:
    """None if it can't be read."""
    found = hashlib.sha256()
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                found.update(block)
    except OSError:
        return None
    return found.hexdigest()[:24]


@dataclass(frozen=True)
class Folder:
    path: Path
    facts: dict[str, Any]  # the manifest: what the builder noted, and each file's digest

    def is_whole(self) -> bool:
        """Scratch file systems purge single files."""
        files = self.facts["files"].items()
        return all(file_digest(self.path / name) == expected for name, expected in files)


def read_folder(path: Path) -> Folder | None:
    try:
        facts = json.loads((path / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    return Folder(path, facts) if isinstance(facts, dict) and "files" in facts else None


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields an empty folder beside `path`, which goes unless it is published."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.draft")
    draft.mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def publish(draft: Path, facts: dict[str, Any], path: Path) -> Folder:
    facts = facts | {"files": {file.name: file_digest(file) for file in sorted(draft.iterdir())}}
    (draft / MANIFEST).write_text(json.dumps(facts, indent=1), encoding="utf-8")
    return Folder(draft.rename(path), facts)
