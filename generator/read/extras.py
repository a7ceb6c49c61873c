"""Libraries that only some descriptions need, imported when one does."""

import importlib
from types import ModuleType

from ..errors import InputError, Position


def import_extra(module: str, extra: str, purpose: str, at: Position) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        state = "is not installed" if error.name == module else f"fails to load: {error}"
        raise InputError(
            at,
            f"{purpose} needs the Python package {module}, which {state}",
            f"run: pip install {module}   (it is the extra halogen-hpc[{extra}])",
        ) from None
