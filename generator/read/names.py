"""The rules for names, which end up in C and Fortran symbols and in file names."""

import re

from ..errors import InputError, Position
from . import values
from .document import Node

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_LONGEST = 63  # Fortran's limit

# The output folder is on the model's include path, where NAME.h would hide these.
_SYSTEM_HEADERS = re.compile(
    "aio|alloca|ar|argp|assert|byteswap|complex|cpio|cpuid|crypt|ctype|cuda|cuda_runtime|"
    "cuda_runtime_api|dirent|dlfcn|elf|endian|err|errno|error|execinfo|fcntl|features|fenv|float|"
    "fmtmsg|fnmatch|fts|ftw|getopt|glob|grp|iconv|ifaddrs|[a-z0-9]*intrin|arm_neon|inttypes|"
    "iso646|langinfo|libgen|libintl|limits|link|locale|malloc|math|memory|monetary|mqueue|nccl|"
    "ndbm|netdb|nl_types|omp|openacc|paths|poll|pthread|pwd|regex|sched|search|semaphore|setjmp|"
    "signal|spawn|stdalign|stdarg|stdatomic|stdbit|stdbool|stdckdint|stddef|stdint|stdio|stdlib|"
    "stdnoreturn|string|strings|syscall|syslog|tar|termios|tgmath|threads|time|uchar|ucontext|"
    "ulimit|unistd|utime|utmp|utmpx|values|wait|wchar|wctype|wordexp"
)


def identifier(node: Node, kind: str) -> str:
    name = values.text(node, f"the {kind} name")
    if not _IDENTIFIER.fullmatch(name):
        raise InputError(
            node.at,
            f"the {kind} name {name!r} is not a C identifier that starts with a letter",
            "use ASCII letters, digits and underscores",
        )
    if len(name) > _LONGEST:
        raise InputError(node.at, f"the {kind} name is longer than {_LONGEST} characters")
    return name


def description_name(node: Node) -> str:
    name = identifier(node, "description")
    advice = f"it prefixes every generated file and symbol; try 'my_{name}'"
    for prefix in ("halogen", "mpi", "pmpi"):
        if name.lower().startswith(prefix):
            message = f"the name '{name}' starts with '{prefix}', which is reserved"
            raise InputError(node.at, message, advice)
    if _SYSTEM_HEADERS.fullmatch(name.lower()):
        message = f"the name '{name}' would shadow the system header <{name.lower()}.h>"
        raise InputError(node.at, message, advice)
    return name


class Namespace:
    """The names of one kind. They must differ in more than case, which Fortran ignores."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._declared: dict[str, tuple[str, Position]] = {}

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self._declared.values())

    def declare(self, node: Node) -> str:
        return self.add(identifier(node, self._kind), node.at)

    def mention(self, node: Node) -> str:
        """Declares a name of a kind that is declared by being used."""
        name = identifier(node, self._kind)
        if name.lower() in self._declared and self._declared[name.lower()][0] == name:
            return name
        return self.add(name, node.at)

    def add(self, name: str, at: Position) -> str:
        if name.lower() in self._declared:
            other, other_at = self._declared[name.lower()]
            raise InputError(
                at,
                f"the {self._kind} '{name}' collides with '{other}' from line {other_at.line}",
                "rename one of them" if other == name else "names must differ in more than case",
            )
        self._declared[name.lower()] = (name, at)
        return name
