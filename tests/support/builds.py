"""Flags that keep the tests' many builds cheap."""

from support.commands import WARNINGS, Compiler

# For build.ninja, where the flags are not on trial. ccache then compiles the runtime only once.
COMMON_CFLAGS = " ".join(["-O0", *WARNINGS])

# For programs on device arrays, whose host kernels are idle, and whose device kernels no user
# gives to g++.
UNOPTIMISED = Compiler("gcc", ("-O0",))
