"""The exceptions of the Python interface."""


class Error(Exception):
    """Any failure of halogen's. The message names the cause."""


class ArgumentError(Error, ValueError):
    """An array, an option, a mesh or an environment variable that halogen can't take."""


class DescriptionError(Error, ValueError):
    """A description that the generator refuses."""


class BuildError(Error, RuntimeError):
    """The compiled code could not be made or loaded."""


class StateError(Error, RuntimeError):
    """A call out of order."""


class MismatchError(Error, RuntimeError):
    """The ranks disagree."""


class TimedOutError(Error, TimeoutError):
    """A wait took longer than HALOGEN_TIMEOUT."""


_BY_STATUS = {1: ArgumentError, 2: StateError, 3: MismatchError, 8: TimedOutError}


def error_of(status: int, message: str) -> Error:
    """For a `halogen_status` of the runtime."""
    return _BY_STATUS.get(status, Error)(message)
